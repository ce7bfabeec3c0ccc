//! The core's messages name the command line's flags. In the page, they name its controls.

const CONTROLS: [(&str, &str); 9] = [
    ("`check --why` shows the ties", "select one of the rules to see its ties"),
    ("measure it with `cep-planner infer`", "import a sample of it"),
    ("such as `--encoding windows-1250` or ", "with Encoding, or as "),
    ("such as `--encoding windows-1250`", "with Encoding"),
    ("needs --encoding utf-16le", "needs the encoding utf-16le"),
    ("--date-order is for files that leave it open", "your answer holds for the files that leave it open"),
    ("if not, give --date-order", "if not, choose below"),
    ("--time-unit says what they count", "choose below what they count"),
    ("; give --time-unit", "; write whole milliseconds instead"),
];

pub fn with_controls(text: &str) -> String {
    if text.starts_with("say which with --") {
        return "choose below".to_owned();
    }
    CONTROLS.iter().fold(text.to_owned(), |text, (flag, control)| text.replace(flag, control))
}
