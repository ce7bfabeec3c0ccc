// Tells the errors after which WebAssembly cannot go on from those of any script. The page and its worker both use it.

/** Browsers differ in the class and the words of these. */
const OUT_OF_STACK = /call stack size|too much recursion/i;
const OUT_OF_MEMORY = /allocation failed|out of memory|allocation size overflow|invalid string length/i;

/** Why the program has crashed, if that is what the error means. A panic has said so itself before its trap comes. */
export function causeOf(error: unknown): string | undefined {
  const message = error instanceof Error ? error.message : String(error);
  if (OUT_OF_STACK.test(message)) return "it ran out of stack";
  if (OUT_OF_MEMORY.test(message)) return "it ran out of memory";
  if (error instanceof WebAssembly.RuntimeError) {
    // Rust aborts without a panic only when it gets no memory, and its own stack ends where its memory begins.
    if (message.toLowerCase().includes("unreachable")) return "it ran out of memory";
    return message.includes("out of bounds") ? "it ran out of stack" : message;
  }
  // It has passed through WebAssembly, whose frames were then left half done.
  return error instanceof Error && error.stack?.includes("wasm-function") ? message : undefined;
}

/** Calls the listener for each such error that nothing has caught. */
export function watchForCrashes(listener: (cause: string, event: Event) => void): void {
  const judge = (error: unknown, event: Event) => {
    const cause = causeOf(error);
    if (cause !== undefined) listener(cause, event);
  };
  addEventListener("error", (event) => judge(event.error, event));
  addEventListener("unhandledrejection", (event) => judge(event.reason, event));
}
