//! Starts the servers from their Maven artifacts. They end with the namespace.

use std::fs::{self, File};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::common::{run, without_test_variables};
use crate::namespace::jars;

/// The broker's open listener is for the tests; bundles must log in.
pub const OPEN_BROKER: &str = "127.0.0.1:9092";
pub const BROKER: &str = "127.0.0.1:9094";
pub const NIMBUS: &str = "127.0.0.1:6627";
pub const PASSWORD: &str = "tr0ub4dor";

/// A server or a worker lives for a minute or two, so it starts as cheaply as it can.
pub const QUICK_START: &str =
    "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote";

const WORKER_LOG: &str = r#"<Configuration><Appenders>
  <File name="file" fileName="${sys:workers.artifacts}/${sys:storm.id}/${sys:worker.port}/${sys:logfile.name}">
    <PatternLayout pattern="%d %p %c{1} %m%n"/>
  </File></Appenders>
  <Loggers><Root level="info"><AppenderRef ref="file"/></Root></Loggers>
</Configuration>"#;

pub struct Servers {
    pub folder: PathBuf,
}

pub fn java() -> Command {
    let mut java =
        Command::new(std::env::var_os("JAVA_HOME").map_or("java".into(), |it| Path::new(&it).join("bin/java")));
    java.args(QUICK_START.split(' '));
    without_test_variables(java)
}

pub fn class_path(jar_folder: &str) -> String {
    format!("{}/*", jars().join(jar_folder).display())
}

/// The limit is for a hang: nothing is timed.
#[track_caller]
pub fn wait_for<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = check() {
            println!("{what}: after {} s", began.elapsed().as_secs());
            return found;
        }
        assert!(began.elapsed() < Duration::from_secs(300), "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(300));
    }
}

/// The host of supervisor number `number`, from 1.
pub fn host(number: u16) -> String {
    format!("127.0.0.1{number}")
}

impl Servers {
    /// Starts ZooKeeper, the broker, and Nimbus with the bundle's own lines for it.
    pub fn start(folder: &Path, bundle: &Path) -> Self {
        Self::start_with(folder, bundle, "")
    }

    /// With `more` lines for Nimbus.
    pub fn start_with(folder: &Path, bundle: &Path, more: &str) -> Self {
        let servers = Self { folder: folder.join("servers") };
        servers.write("storm/log4j2/worker.xml", WORKER_LOG);
        for name in ["lib", "lib-worker"] {
            std::os::unix::fs::symlink(jars().join(name), servers.folder.join("storm").join(name)).unwrap();
        }
        let data = servers.folder.join("zookeeper");
        let config = servers.write(
            "zoo.cfg",
            &format!("dataDir={}\nclientPort=2181\nforceSync=no\nmaxSessionTimeout=120000\n", data.display()),
        );
        let mut zookeeper = java();
        zookeeper.args(["-Dzookeeper.admin.enableServer=false", "-cp", &class_path("lib")]);
        zookeeper.arg("org.apache.storm.shade.org.apache.zookeeper.server.ZooKeeperServerMain").arg(config);
        servers.spawn("zookeeper", &mut zookeeper);
        let lines = fs::read_to_string(bundle.join("deploy/nimbus.yaml")).unwrap();
        servers.daemon("nimbus", "nimbus.Nimbus", "127.0.0.1", &(lines + more));
        servers.broker();
        servers
    }

    pub fn start_broker(folder: &Path) -> Self {
        let servers = Self { folder: folder.join("servers") };
        servers.broker();
        servers
    }

    /// Starts the broker and a JobManager.
    pub fn start_flink(folder: &Path) -> Self {
        let servers = Self::start_broker(folder);
        servers.job_manager("runtime.entrypoint.StandaloneSessionClusterEntrypoint", &[]);
        servers
    }

    pub fn job_manager(&self, class: &str, arguments: &[&str]) {
        let lines = format!(
            "execution.checkpointing.dir: file://{0}/checkpoints\nuser.artifacts.base-dir: {0}/artifacts\n",
            self.folder.display()
        );
        self.flink_config("jobmanager", &lines);
        self.spawn("jobmanager", self.flink("jobmanager", class).args(arguments));
    }

    /// With the bundle's own lines for the machine `m<number>`, and the sizes that Flink's scripts would work out
    /// from them. Its id is `manager<number>-<start>`.
    pub fn task_manager(&self, number: u16, start: u32, bundle: &Path) {
        let own = fs::read_to_string(bundle.join(format!("deploy/taskmanagers/m{number}.yaml"))).unwrap();
        let (name, host) = (format!("taskmanager{number}"), host(number));
        self.flink_config(
            &name,
            &format!("{own}taskmanager.host: {host}\ntaskmanager.resource-id: manager{number}-{start}\n"),
        );
        let mut sizes = java();
        sizes.args(["-cp", &class_path("flink"), "org.apache.flink.runtime.util.bash.BashJavaUtils"]);
        let sizes = run(sizes.args(["GET_TM_RESOURCE_PARAMS", "--configDir"]).arg(self.folder.join(&name))).succeeds();
        let sizes = sizes.stdout.rsplit("BASH_JAVA_UTILS_EXEC_RESULT:").next().unwrap().split_whitespace();
        self.spawn(&name, self.flink(&name, "runtime.taskexecutor.TaskManagerRunner").args(sizes));
    }

    /// It begins with the sizes that the file in Flink's distribution sets, nested as they are there.
    fn flink_config(&self, name: &str, lines: &str) {
        let common = format!(
            "taskmanager:\n  numberOfTaskSlots: 1\n  memory:\n    process:\n      size: 1728m\n\
             jobmanager.rpc.address: 127.0.0.1\nrest.address: 127.0.0.1\nheartbeat.interval: 1s\nheartbeat.timeout: 180s\n\
             pekko.ask.timeout: 120s\nio.tmp.dirs: {0}\nweb.tmpdir: {0}\n",
            self.folder.join(name).display()
        );
        self.write(&format!("{name}/config.yaml"), &(common + lines));
    }

    fn flink(&self, name: &str, class: &str) -> Command {
        let mut daemon = java();
        // As `env.java.opts.all` does in Flink's distribution.
        daemon.args(["lang", "util"].map(|name| format!("--add-opens=java.base/java.{name}=ALL-UNNAMED")));
        daemon.args(["-Dlog4j2.level=info", "-cp", &class_path("flink"), &format!("org.apache.flink.{class}")]);
        daemon.arg("--configDir").arg(self.folder.join(name));
        daemon
    }

    /// Restarts Nimbus as Storm ships it, with the scheduler that ignores host tags.
    pub fn plain_nimbus(&self) {
        self.signal("nimbus", "-TERM");
        wait_for("Nimbus to end", || TcpStream::connect(NIMBUS).err());
        self.daemon("nimbus", "nimbus.Nimbus", "127.0.0.1", "");
        Self::wait_for_port(NIMBUS);
    }

    /// With the bundle's own lines for the machine `m<number>`.
    pub fn supervisor(&self, number: u16, bundle: &Path, worker_options: &str) {
        self.supervisor_with_slots(number, bundle, worker_options, 3);
    }

    pub fn supervisor_with_slots(&self, number: u16, bundle: &Path, worker_options: &str, slots: u16) {
        let own = fs::read_to_string(bundle.join(format!("deploy/supervisors/m{number}.yaml"))).unwrap();
        let (thrift, slot) = (6630 + number, 6700 + 10 * number);
        let lines = format!(
            "{own}supervisor.thrift.port: {thrift}\nsupervisor.slots.ports: {:?}\n\
             worker.childopts: \"-Xmx%HEAP-MEM%m {worker_options}\"\ntopology.worker.logwriter.childopts: \"{QUICK_START}\"\n",
            (slot..slot + slots).collect::<Vec<_>>()
        );
        self.daemon(&format!("supervisor{number}"), "supervisor.Supervisor", &host(number), &lines);
    }

    pub fn wait_for_supervisor(number: u16) {
        Self::wait_for_port(&format!("127.0.0.1:{}", 6630 + number));
    }

    pub fn wait_for_port(address: &str) {
        wait_for(&format!("a server at {address}"), || TcpStream::connect(address).ok());
    }

    fn daemon(&self, name: &str, class: &str, host: &str, lines: &str) {
        let folder = self.folder.join(name);
        let common = format!(
            "storm.zookeeper.servers: [\"127.0.0.1\"]\nnimbus.seeds: [\"127.0.0.1\"]\nstorm.local.hostname: \"{host}\"\n\
             storm.local.dir: \"{}/data\"\nnimbus.monitor.freq.secs: 1\nnimbus.task.timeout.secs: 180\nsupervisor.worker.timeout.secs: 180\n\
             supervisor.monitor.frequency.secs: 1\n\
             storm.zookeeper.session.timeout: 120000\nsupervisor.worker.shutdown.sleep.secs: 1\n",
            folder.display()
        );
        self.write(&format!("{name}/storm.yaml"), &(common + lines));
        let mut daemon = java();
        daemon.env("STORM_CONF_DIR", &folder).arg(format!("-Dstorm.home={}/storm", self.folder.display()));
        daemon.arg(format!("-Dstorm.log.dir={}/logs", folder.display())).arg("-Dlog4j2.level=info");
        daemon.args(["-cp", &format!("{}:{}", class_path("lib"), folder.display())]);
        self.spawn(name, daemon.arg(format!("org.apache.storm.daemon.{class}")));
    }

    fn broker(&self) {
        let settings = format!(
            "process.roles=broker,controller\nnode.id=1\ncontroller.quorum.voters=1@127.0.0.1:9093\n\
             listeners=PLAINTEXT://{OPEN_BROKER},CONTROLLER://127.0.0.1:9093,SASL_PLAINTEXT://{BROKER}\n\
             listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT\n\
             controller.listener.names=CONTROLLER\nsasl.enabled.mechanisms=PLAIN\n\
             listener.name.sasl_plaintext.plain.sasl.jaas.config=\
             org.apache.kafka.common.security.plain.PlainLoginModule required user_cep=\"{PASSWORD}\";\n\
             offsets.topic.replication.factor=1\noffsets.topic.num.partitions=1\ntransaction.state.log.min.isr=1\n\
             transaction.state.log.replication.factor=1\ntransaction.state.log.num.partitions=1\n\
             log.dirs={}/kafka\nlog.cleaner.dedupe.buffer.size=4194304\nbroker.session.timeout.ms=120000\n\
             authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer\n\
             super.users=User:ANONYMOUS\nallow.everyone.if.no.acl.found=true\n",
            self.folder.display()
        );
        let settings = self.write("broker.properties", &settings);
        let kafka = |class: &str| {
            let mut kafka = java();
            kafka.args(["-Xmx384m", "-cp", &class_path("kafka"), class]);
            kafka
        };
        run(kafka("kafka.tools.StorageTool").args(["format", "-t=Y2VwLXBsYW5uZXItdGVzdA", "-c"]).arg(&settings))
            .succeeds();
        self.spawn("broker", kafka("kafka.Kafka").arg(settings));
    }

    /// It scrapes the status address each second, and holds the bundle's alert rules.
    pub fn prometheus(&self, bundle: &Path, token: &str) {
        let config = format!(
            "global: {{scrape_interval: 1s, evaluation_interval: 1s}}\nrule_files: [{:?}]\nscrape_configs:\n\
             - {{job_name: cep, authorization: {{credentials: {token}}}, static_configs: [{{targets: ['127.0.0.1:7780']}}]}}\n",
            bundle.join("deploy/alerts.yml")
        );
        let config = self.write("prometheus.yml", &config);
        run(Command::new("promtool").args(["check", "config"]).arg(&config)).succeeds().says("4 rules found");
        let mut server = Command::new("prometheus");
        server.current_dir(&self.folder).args(["--web.listen-address=127.0.0.1:9090", "--config.file"]).arg(config);
        self.spawn("prometheus", &mut server);
    }

    fn write(&self, path: &str, text: &str) -> PathBuf {
        let path = self.folder.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }

    #[expect(clippy::zombie_processes, reason = "it ends with the namespace")]
    fn spawn(&self, name: &str, command: &mut Command) {
        let log = File::options().create(true).append(true).open(self.folder.join(format!("{name}.log"))).unwrap();
        let child = command.stdin(Stdio::null()).stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();
        self.write(&format!("{name}.pid"), &child.id().to_string());
    }

    pub fn signal(&self, name: &str, signal: &str) {
        let id = fs::read_to_string(self.folder.join(format!("{name}.pid"))).unwrap();
        run(Command::new("kill").args([signal, &id])).succeeds();
    }

    /// The process id and the command line of each of a supervisor's workers.
    pub fn workers(&self, supervisor: u16) -> Vec<(String, String)> {
        let workers = walkdir::WalkDir::new(self.folder.join(format!("supervisor{supervisor}/data/workers")));
        let ids = workers.into_iter().flatten().filter(|entry| entry.path().parent().unwrap().ends_with("pids"));
        (ids.map(|entry| entry.file_name().to_str().unwrap().to_owned()))
            .filter_map(|id| Some((id.clone(), fs::read_to_string(format!("/proc/{id}/cmdline")).ok()?)))
            .collect()
    }

    /// Of a supervisor that has only one.
    pub fn worker(&self, supervisor: u16) -> (String, String) {
        let alive = self.workers(supervisor);
        assert_eq!(alive.len(), 1, "{alive:?}");
        alive.into_iter().next().unwrap()
    }
}
