//! Serves the built site on the loopback, below a path, as a plain static host would.

use std::fs;
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use tiny_http::{Header, Response, Server};

const BASE: &str = "/some/sub-path/";

pub struct Site {
    pub url: String,
    running: Option<(Arc<Server>, JoinHandle<()>)>,
    missed: Arc<Mutex<Vec<String>>>,
}

impl Site {
    /// `./dev test` names a site that takes less long to build.
    pub fn folder() -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join(std::env::var_os("CEP_SITE").unwrap_or("dist".into()))
    }

    /// `alter` is given each file's name and contents, and returns what is sent.
    pub fn serve(alter: impl Fn(&str, Vec<u8>) -> Vec<u8> + Send + 'static) -> Self {
        let dist = Self::folder();
        assert!(dist.join("index.html").is_file(), "there is no site to test: run ./dev build first");
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let mut site =
            Self { url: format!("http://{}{BASE}", server.server_addr()), running: None, missed: Arc::default() };
        let (kept, missed) = (server.clone(), site.missed.clone());
        let thread = std::thread::spawn(move || {
            for request in server.incoming_requests() {
                let path = request.url().split('?').next().unwrap_or_default();
                let name = path.strip_prefix(BASE).map(|name| if name.is_empty() { "index.html" } else { name });
                let file = name
                    .filter(|name| !name.contains('/'))
                    .and_then(|name| Some((name, fs::read(dist.join(name)).ok()?)));
                let response = match file {
                    Some((name, bytes)) => Response::from_data(alter(name, bytes)).with_header(content_type(name)),
                    None => {
                        missed.lock().unwrap().push(path.to_owned());
                        Response::from_data([]).with_status_code(404)
                    }
                };
                // The browser may have left.
                let _ = request.respond(response);
            }
        });
        site.running = Some((kept, thread));
        site
    }

    pub fn origin(&self) -> &str {
        self.url.trim_end_matches(BASE)
    }

    /// Returns once its port refuses connections.
    pub fn stop(&mut self) {
        let Some((server, thread)) = self.running.take() else { return };
        server.unblock();
        let _ = thread.join();
        drop(server);
        while TcpStream::connect(self.origin().trim_start_matches("http://")).is_ok() {
            std::thread::yield_now();
        }
    }

    /// The paths that were asked for and are not part of the site.
    pub fn missed(&self) -> Vec<String> {
        self.missed.lock().unwrap().clone()
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.running.iter().for_each(|(server, _)| server.unblock());
    }
}

fn content_type(name: &str) -> Header {
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html",
        Some("css") => "text/css",
        Some("js") => "text/javascript",
        Some("json") => "application/json",
        Some("svg") => "image/svg+xml",
        _ => "application/octet-stream",
    };
    Header::from_bytes("Content-Type", kind).unwrap()
}
