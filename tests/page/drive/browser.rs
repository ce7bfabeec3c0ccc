//! A browser with a driver and a profile of its own, which all end when the value does.

use std::env;
use std::io::{BufRead, BufReader};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use fantoccini::error::CmdError;
use fantoccini::wd::WebDriverCompatibleCommand;
use fantoccini::{Client, ClientBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::{Builder, Runtime};

const FLAGS: [&str; 13] = [
    "--headless",
    "--window-size=1440,1000",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--no-first-run",
    // Parts of its window that nobody sees, and that take a third of its time to start.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,SpareRendererForSitePerProcess",
    "--disable-software-rasterizer",
    // Left alone, Chromium calls its maker.
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Chromium,
    Firefox,
    /// It needs a display, such as that of `xvfb-run`.
    WebKit,
}

pub struct Browser {
    pub client: Client,
    runtime: Runtime,
    _driver: Process,
    folder: TempDir,
}

/// It is ended when the value is.
pub struct Process(pub Child);

/// A command of Chromium's own protocol, which its driver passes on.
#[derive(Debug)]
struct DevTools(Value);

impl WebDriverCompatibleCommand for DevTools {
    fn endpoint(&self, base: &url::Url, session: Option<&str>) -> Result<url::Url, url::ParseError> {
        base.join(&format!("session/{}/goog/cdp/execute", session.unwrap_or_default()))
    }

    fn method_and_body(&self, _: &url::Url) -> (http::Method, Option<String>) {
        (http::Method::POST, Some(self.0.to_string()))
    }
}

fn chromium(folder: &Path) -> Value {
    let mut flags = FLAGS.map(String::from).to_vec();
    flags.push(format!("--user-data-dir={}", folder.join("profile").display()));
    // Chromium refuses to start its sandbox as root. A new folder belongs to whoever runs the test.
    if folder.metadata().unwrap().uid() == 0 {
        flags.push("--no-sandbox".to_owned());
    }
    json!({
        "binary": program("CHROMIUM", &["chromium", "chromium-browser", "google-chrome"]),
        "args": flags,
        "prefs": {
            "download.default_directory": folder.join("downloads"),
            "profile.default_content_setting_values.automatic_downloads": 1,
        },
    })
}

impl Browser {
    pub fn start(kind: Kind) -> Self {
        let folder = TempDir::new().unwrap();
        let (key, options, driver) = match kind {
            Kind::Chromium => {
                ("goog:chromeOptions", chromium(folder.path()), program("CHROMEDRIVER", &["chromedriver"]))
            }
            Kind::Firefox => {
                let binary = program("FIREFOX", &["firefox-esr", "firefox"]);
                // Left alone, it calls its maker, so all but the loopback is taken to be offline.
                let prefs = json!({"network.dns.disabled": true, "network.proxy.type": 0});
                let options = json!({"binary": binary, "args": ["-headless"], "prefs": prefs});
                ("moz:firefoxOptions", options, program("GECKODRIVER", &["geckodriver"]))
            }
            Kind::WebKit => ("pageLoadStrategy", json!("normal"), program("WEBKITDRIVER", &["WebKitWebDriver"])),
        };
        let (driver, port) = if kind == Kind::Chromium { start_chromedriver(&driver) } else { start_driver(&driver) };
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities([(key.to_owned(), options)].into_iter().collect());
        let client =
            runtime.block_on(builder.connect(&format!("http://127.0.0.1:{port}"))).expect("the browser starts");
        Self { client, runtime, _driver: driver, folder }
    }

    #[track_caller]
    pub fn ask<T>(&self, command: impl Future<Output = Result<T, CmdError>>) -> T {
        self.runtime.block_on(command).expect("the browser carries out the command")
    }

    /// `None` if the page has replaced the element since it was found.
    #[track_caller]
    pub fn ask_element(&self, command: impl Future<Output = Result<(), CmdError>>) -> Option<()> {
        let answer = self.runtime.block_on(command);
        let is_stale = answer.as_ref().is_err_and(CmdError::is_stale_element_reference);
        (!is_stale).then(|| answer.expect("the browser carries out the command"))
    }

    pub fn try_dev_tools(&self, command: &str, parameters: Value) -> Result<Value, CmdError> {
        self.runtime.block_on(self.client.issue_cmd(DevTools(json!({"cmd": command, "params": parameters}))))
    }

    pub fn downloads(&self) -> PathBuf {
        self.folder.path().join("downloads")
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // A browser that cannot be told to close has ended already.
        let _ = self.runtime.block_on(self.client.clone().close());
    }
}

/// On a port that was free a moment ago.
fn start_driver(program: &Path) -> (Process, u16) {
    let address = TcpListener::bind("127.0.0.1:0").and_then(|free| free.local_addr()).unwrap();
    let mut command = Command::new(program);
    let mut driver = Process(command.arg(format!("--port={}", address.port())).stdout(Stdio::null()).spawn().unwrap());
    while TcpStream::connect(address).is_err() {
        assert!(driver.0.try_wait().unwrap().is_none(), "{} has ended", program.display());
        std::thread::yield_now();
    }
    (driver, address.port())
}

/// With the port that it chose.
fn start_chromedriver(program: &Path) -> (Process, u16) {
    let mut command = Command::new(program);
    let mut driver = Process(command.arg("--port=0").stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(driver.0.stdout.take().unwrap()).lines().map_while(Result::ok);
    let port = lines.find_map(|line| line.split_once("successfully on port ")?.1.trim_end_matches('.').parse().ok());
    // It would stall on a full pipe.
    std::thread::spawn(move || lines.count());
    (driver, port.expect("chromedriver says where it listens"))
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// The program that the setting names, or else the first of `names` on PATH.
fn program(setting: &str, names: &[&str]) -> PathBuf {
    let chosen = env::var(setting).ok();
    let names = chosen.as_deref().map_or(names.to_vec(), |chosen| vec![chosen]);
    let path = env::var_os("PATH").unwrap_or_default();
    let mut places = names.iter().flat_map(|name| env::split_paths(&path).map(move |folder| folder.join(name)));
    places.find(|place| place.is_file()).unwrap_or_else(|| panic!("install {}, or name it in {setting}", names[0]))
}
