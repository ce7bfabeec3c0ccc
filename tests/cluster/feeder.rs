//! Sends events to the broker at their own pace, on a thread, and keeps them for a run of one engine.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::topics::Topics;

/// In November 2023.
pub const START: i64 = 1_700_000_000_000;

/// Each stream's topic has its name. The last partition of `East` stays empty if it has three.
pub const STREAMS: [&str; 4] = ["East", "West", "Pulse", "Mode"];

struct Feed {
    topics: Topics,
    /// Milliseconds between two events of each stream.
    gaps: [i64; 4],
    /// The partitions of `East` that get its events in turn.
    east: Vec<i64>,
    time: i64,
    files: BTreeMap<String, String>,
    is_over: bool,
}

pub struct Feeder {
    feed: Arc<Mutex<Feed>>,
    thread: JoinHandle<()>,
}

impl Feed {
    fn send(&mut self, stream: &str, partition: i64, mut record: Value) {
        self.topics.send(stream, partition, &record);
        record["@stream"] = stream.into();
        *self.files.entry(format!("{stream}-{partition}.jsonl")).or_default() += &format!("{record}\n");
    }

    fn advance(&mut self, to: i64) {
        for ts in self.time..to {
            for (index, stream) in
                STREAMS.into_iter().enumerate().filter(|(index, _)| ts % self.gaps[*index] == 0).collect::<Vec<_>>()
            {
                let step = (ts - START) / self.gaps[index];
                let v = (step * step * 31 + step * (7 + index as i64)) % 997;
                self.send(
                    stream,
                    if index == 0 { self.east[step as usize % self.east.len()] } else { 0 },
                    json!({"ts": ts, "v": v}),
                );
            }
        }
        self.time = to;
        self.topics.ask("flush");
    }
}

impl Feeder {
    /// Creates the topics, and fills `Limit`.
    pub fn start(east_partitions: u32, gaps: [i64; 4]) -> Self {
        let topics = Topics::create(&[("East", east_partitions), ("West", 1), ("Pulse", 1), ("Mode", 1), ("Limit", 1)]);
        let mut feed = Feed { topics, gaps, east: vec![0, 1], time: START, files: BTreeMap::new(), is_over: false };
        feed.send("Limit", 0, json!({"most": 900}));
        feed.advance(START + 1);
        let feed = Arc::new(Mutex::new(feed));
        let (shared, began) = (Arc::clone(&feed), Instant::now());
        let thread = std::thread::spawn(move || {
            while !shared.lock().unwrap().is_over {
                std::thread::sleep(Duration::from_millis(200));
                shared.lock().unwrap().advance(START + began.elapsed().as_millis() as i64);
            }
        });
        Self { feed, thread }
    }

    /// All before it has been sent.
    pub fn time(&self) -> i64 {
        self.feed.lock().unwrap().time
    }

    pub fn set_gaps(&self, gaps: [i64; 4]) {
        self.feed.lock().unwrap().gaps = gaps;
    }

    /// Adds a partition after the empty third, and writes to it at once.
    pub fn grow_east(&self) {
        let mut feed = self.feed.lock().unwrap();
        let number = feed.east.len() as i64 + 1;
        feed.topics.ask(&format!("grow East {}", number + 1));
        feed.east.push(number);
    }

    /// Writes the events to a folder, with a time past every window, which it gives. It may tell the topics of that too.
    pub fn finish(self, events: &Path, sends_clock: bool) -> i64 {
        self.feed.lock().unwrap().is_over = true;
        self.thread.join().unwrap();
        let mut feed = self.feed.lock().unwrap();
        let end = feed.time + 5000;
        let clock = json!({"@clock": end});
        for (stream, partition) in
            STREAMS.into_iter().map(|stream| (stream, 0)).chain([("East", 1)]).filter(|_| sends_clock)
        {
            feed.topics.send(stream, partition, &clock);
        }
        feed.files.insert("end.jsonl".to_owned(), clock.to_string());
        feed.topics.ask("flush");
        std::fs::create_dir(events).unwrap();
        feed.files.iter().for_each(|(name, text)| std::fs::write(events.join(name), text).unwrap());
        end
    }
}
