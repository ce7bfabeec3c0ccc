//! Runs a test again in namespaces of its own. Storm listens on every interface, with no login, so it must have no
//! network but a loopback; and all its processes end with the test, however that ends.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Once;

use crate::common::{Project, repository, run};
use crate::servers::QUICK_START;

/// Names the folder of the project, and so tells the test that it is inside.
const INSIDE: &str = "CEP_TEST_FOLDER";

const APART: [&str; 5] = ["--net", "--pid", "--fork", "--kill-child", "--mount-proc"];

fn unshare(user: &[&str]) -> Command {
    let mut unshare = Command::new("unshare");
    unshare.args(user).args(APART).args(["sh", "-c", r#"ip link set lo up && "$@"; exit $?"#, "sh"]);
    unshare
}

/// Where the servers' jars are, in `lib`, `lib-worker`, `flink` and `kafka`.
pub fn jars() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("servers")
}

/// The folder that holds the project, once the test is inside.
pub fn inside() -> Option<PathBuf> {
    env::var_os(INSIDE).map(PathBuf::from)
}

/// Packages the bundle of `project` while Maven can still download, and then calls `test` inside, with the folder that
/// holds `project/` and `bundle/`.
pub fn isolated(project: impl FnOnce() -> Project, target: &str, test: impl FnOnce(&Path)) {
    let packaged = || {
        let project = project();
        run(project.bundle(&["--target", target]).script().args(["deploy", "--help"])).succeeds();
        project
    };
    apart(packaged, test);
}

/// Makes the project outside, and then calls `test` inside, with the folder that holds it.
pub fn apart(project: impl FnOnce() -> Project, test: impl FnOnce(&Path)) {
    if let Some(folder) = inside() {
        return test(&folder);
    }
    let name = std::thread::current().name().unwrap().to_owned();
    let works = |user: &&[&str]| unshare(user).arg("true").stderr(Stdio::null()).status().is_ok_and(|it| it.success());
    let user = [&[][..], &["--map-root-user"]].into_iter().find(works);
    let user = user.unwrap_or_else(|| panic!("this test needs Linux with `unshare {}` and `ip`", APART.join(" ")));
    static FETCHED: Once = Once::new();
    FETCHED.call_once(fetch_jars);
    let project = project();
    let status = (unshare(user).arg(env::current_exe().unwrap()))
        .args([&name, "--exact", "--include-ignored", "--nocapture"])
        .env(INSIDE, project.beside(""))
        .status()
        .unwrap();
    if !status.success() {
        let folder = project.beside("");
        std::mem::forget(project);
        panic!("it failed in its namespace, as printed above; the servers' logs are in {}", folder.display());
    }
}

fn fetch_jars() {
    let (pom, fetched) = (repository("tests/cluster/pom.xml"), jars().join("pom.xml"));
    if std::fs::read(&fetched).ok() == std::fs::read(&pom).ok() {
        return;
    }
    _ = std::fs::remove_dir_all(jars());
    for profile in ["lib", "lib-worker", "flink", "kafka"] {
        let mut maven = Command::new("mvn");
        maven.env("MAVEN_OPTS", QUICK_START).args(["--batch-mode", "--quiet", "--file"]).arg(&pom);
        maven.args(["-P", profile, "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"]);
        run(maven.arg("-DincludeScope=runtime").arg(format!("-DoutputDirectory={}", jars().join(profile).display())))
            .succeeds();
    }
    std::fs::copy(pom, fetched).unwrap();
}
