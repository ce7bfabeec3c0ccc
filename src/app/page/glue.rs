//! What the page calls in JavaScript. `assets/page/script/glue.ts` is the other side.

use js_sys::{Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{DataTransfer, Element, FileList, Worker};

#[wasm_bindgen(js_namespace = glue)]
extern "C" {
    #[wasm_bindgen(catch, js_name = startWorker)]
    pub fn start_worker() -> Result<Worker, JsValue>;
    #[wasm_bindgen(catch, js_name = fetchShowcase)]
    pub async fn fetch_showcase() -> Result<JsValue, JsValue>;
    #[wasm_bindgen(js_name = saveFile)]
    pub fn save_file(name: &str, bytes: &Uint8Array);
    #[wasm_bindgen(js_name = switchTheme)]
    pub fn switch_theme();

    pub fn crashed(cause: &str);
    #[wasm_bindgen(js_name = noteProject)]
    pub fn note_project(id: &str);
    #[wasm_bindgen(js_name = shunnedProject)]
    pub fn shunned_project() -> Option<String>;

    #[wasm_bindgen(js_name = droppedFiles)]
    pub fn dropped_files(transfer: &DataTransfer, bounds: JsValue) -> Promise;
    #[wasm_bindgen(js_name = chosenFiles)]
    pub fn chosen_files(files: &FileList) -> JsValue;
    #[wasm_bindgen(js_name = firstForeignLine)]
    pub fn first_foreign_line(bytes: &Uint8Array, encoding: &str) -> String;

    #[wasm_bindgen(js_name = linkedRun)]
    pub fn linked_run(text: &str) -> Option<Source>;
    #[wasm_bindgen(js_name = storedRun)]
    pub fn stored_run(files: JsValue) -> Source;

    #[wasm_bindgen(catch, js_name = keepOffline)]
    pub async fn keep_offline(is_saved: JsValue, tell: JsValue) -> Result<(), JsValue>;
    pub fn update();

    #[wasm_bindgen(catch, js_name = listProjects)]
    pub async fn list_projects() -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = loadProject)]
    pub async fn load_project(id: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(js_name = holdProject)]
    pub fn hold_project(header: JsValue, document: JsValue);
    #[wasm_bindgen(js_name = releaseProject)]
    pub fn release_project(id: &str);
    /// Writes what is held. Gives the new version, or nothing if the stored one is not `version`.
    #[wasm_bindgen(catch, js_name = saveProject)]
    pub async fn save_project(id: &str, version: u32) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = loadSample)]
    pub async fn load_sample(id: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = saveSample)]
    pub async fn save_sample(id: &str, sample: JsValue) -> Result<(), JsValue>;
    /// Whether the browser has promised to keep the storage.
    #[wasm_bindgen(js_name = isStorageKept)]
    pub async fn is_storage_kept() -> JsValue;
    #[wasm_bindgen(catch, js_name = exportProject)]
    pub async fn export_project(id: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(catch, js_name = deleteProject)]
    pub async fn delete_project(id: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(js_name = watchProjects)]
    pub fn watch_projects(listener: JsValue);

    #[wasm_bindgen(js_name = enablePanning)]
    pub fn enable_panning(viewport: &Element);
    /// A factor of 0 goes back to the first size.
    pub fn zoom(viewport: &Element, factor: f64);
    /// Scrolls the first match into view within `pane`, and moves nothing outside it.
    #[wasm_bindgen(js_name = scrollTo)]
    pub fn scroll_to(pane: &Element, selector: &str);

    /// Scrolls the page to the details, if they are below the window.
    #[wasm_bindgen(js_name = revealDetails)]
    pub fn reveal_details();

    #[wasm_bindgen(catch, js_name = openEditor)]
    pub async fn open_editor(parent: &Element, is_editable: bool, listener: JsValue) -> Result<JsValue, JsValue>;
}

#[wasm_bindgen]
extern "C" {
    #[derive(Clone, PartialEq)]
    pub type Editor;
    #[wasm_bindgen(method)]
    pub fn show(this: &Editor, path: &str, text: &str);
    #[wasm_bindgen(method)]
    pub fn mark(this: &Editor, messages: JsValue);
    #[wasm_bindgen(method)]
    pub fn shade(this: &Editor, place: JsValue);
    #[wasm_bindgen(method)]
    pub fn reveal(this: &Editor, place: JsValue, takes_focus: bool);
    #[wasm_bindgen(method)]
    pub fn destroy(this: &Editor);

    /// A `Run` of `assets/page/script/run.ts`.
    #[derive(Clone, PartialEq)]
    pub type Source;
    #[wasm_bindgen(method, getter)]
    pub fn name(this: &Source) -> String;
    #[wasm_bindgen(method, getter, js_name = isLive)]
    pub fn is_live(this: &Source) -> bool;
    #[wasm_bindgen(method, catch)]
    pub async fn text(this: &Source, part: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = catchUp)]
    pub async fn catch_up(this: &Source, run: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch)]
    pub async fn detections(this: &Source, filter: JsValue) -> Result<JsValue, JsValue>;
}

/// What an exception says.
pub fn reason(error: JsValue) -> String {
    let said = |key: &str| js_sys::Reflect::get(&error, &key.into()).ok()?.as_string().filter(|text| !text.is_empty());
    let reason = said("message").or_else(|| said("name")).unwrap_or_else(|| "no reason was given".to_owned());
    reason.trim_end_matches('.').to_owned()
}
