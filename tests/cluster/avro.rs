//! Two streams of Avro records on one topic, told apart by a header.

use std::fs;

use serde_json::{Value, json};

use crate::common::Project;
use crate::namespace::apart;
use crate::servers::{Servers, wait_for};
use crate::small::{self, RUNS, SmallCluster};
use crate::topics::Topics;

const RULES: &str = r#"package shop;
declare Order @role(event) @timestamp(time) @expires(1m) time : long  customer : String  amount : int end
declare Refund @role(event) @timestamp(time) @expires(1m) time : long  customer : String end
rule "Refund of a large order" when $o : Order(amount > 100) Refund(customer == $o.customer, this after $o) then end
"#;

const DESERIALIZER: &str = r#"package shop;
import org.apache.avro.generic.*;
public class AvroValues implements org.apache.kafka.common.serialization.Deserializer<GenericRecord> {
  private GenericDatumReader<GenericRecord> reader;
  public void configure(java.util.Map<String, ?> settings, boolean isKey) {
    reader = new GenericDatumReader<>(new org.apache.avro.Schema.Parser().parse((String) settings.get("schema")));
  }
  public GenericRecord deserialize(String topic, byte[] bytes) {
    try {
      return reader.read(null, org.apache.avro.io.DecoderFactory.get().binaryDecoder(bytes, null));
    } catch (java.io.IOException e) {
      throw new org.apache.kafka.common.errors.SerializationException(e);
    }
  }
}"#;

fn project() -> Project {
    let stream = |name: &str, fields: &[(&str, &str)]| {
        let fields = Vec::from_iter(fields.iter().map(|(name, kind)| json!({"name": name, "type": kind})));
        let schema = json!({"type": "record", "name": name, "fields": fields}).to_string();
        let deserializer = json!({"class": "shop.AvroValues", "settings": {"schema": schema}});
        json!({"name": name, "rate": 9, "topic": "shop", "headers": {"kind": name}, "deserializer": deserializer})
    };
    let fields = [("time", "long"), ("customer", "string"), ("amount", "int")];
    let data = json!({"streams": [stream("Order", &fields), stream("Refund", &fields[..2])],
        "dependencies": ["org.apache.avro:avro:1.12.1"]});
    let files = [("rules.drl", RULES), ("java/shop/AvroValues.java", DESERIALIZER), ("data.json", &data.to_string())];
    small::built(Project::of(&files), &["--machines", "2"])
}

/// Avro's zigzag form of a number that is not negative, in hexadecimal.
fn number(value: u64) -> String {
    let parts = std::iter::successors(Some(value * 2), |rest| Some(rest >> 7).filter(|rest| *rest > 0));
    parts.map(|rest| format!("{:02x}", rest & 0x7f | if rest > 0x7f { 0x80 } else { 0 })).collect()
}

/// The customer has one letter.
fn record(time: u64, customer: u8, amount: Option<u64>) -> String {
    format!("{}{}{customer:02x}{}", number(time), number(1), amount.map(number).unwrap_or_default())
}

#[test]
#[ignore = "takes a minute"]
fn avro_records_are_read_by_their_deserializer_and_find_their_stream_by_a_header() {
    apart(project, |folder| {
        Servers::start_broker(folder);
        let mut topics = Topics::create(&[("shop", 1)]);
        for (kind, value) in [
            ("Order", record(1000, b'a', Some(101))),
            ("Order", record(2000, b'b', Some(100))),
            ("Order", record(3000, b'c', Some(70_000))),
            ("Order", "80".to_owned()),
            ("Invoice", record(3500, b'a', None)),
            ("Refund", record(4000, b'b', None)),
            ("Refund", record(5000, b'c', None)),
            ("Refund", record(6000, b'a', None)),
            ("Refund", record(600_000, b'z', None)),
        ] {
            topics.send_bytes("shop", ("kind", kind), &value);
        }
        topics.ask("flush");
        let mut cluster = SmallCluster::start(folder, "from=earliest\nidle=never\n");
        for name in RUNS {
            let mut lines = |file: &str, count: usize| -> Vec<Value> {
                wait_for(&format!("{file} {name}"), || {
                    cluster.assert_running();
                    let text = fs::read_to_string(folder.join(name).join("out").join(file)).ok()?;
                    let lines: Vec<Value> = text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
                    (lines.len() >= count).then_some(lines)
                })
            };
            let mut found = Vec::from_iter(
                lines("detections.jsonl", 2)
                    .iter()
                    .map(|one| (one["time"].as_i64(), one["facts"][0]["fields"]["amount"].as_i64())),
            );
            found.sort_unstable();
            assert_eq!(found, [(Some(5000), Some(70_000)), (Some(6000), Some(101))], "{name}");
            let [rejected] = &lines("rejected.jsonl", 1)[..] else {
                panic!("only the record that is cut short is wrong")
            };
            assert!(rejected["reason"].as_str().unwrap().contains("the deserializer threw"), "{rejected}");
        }
    });
}
