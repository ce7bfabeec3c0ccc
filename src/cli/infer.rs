//! `infer`.

use super::args::InferArguments;
use super::table::table;
use super::{Failure, Outcome, disk, print, tell};
use crate::infer::{Remark, Sampler};
use crate::plan::figure;
use crate::project::Files;

/// More messages, or streams, would bury the rest.
const MOST_SHOWN: usize = 40;

pub fn run(arguments: &InferArguments) -> Outcome {
    let mut files = arguments.project.as_deref().map_or(Ok(Files::new()), disk::read_project)?;
    let earlier = arguments.out.as_deref().filter(|out| out.is_file()).map(disk::read_file).transpose()?;
    let earlier = earlier.filter(|bytes| !bytes.trim_ascii().is_empty());
    if let Some(earlier) = earlier.as_ref().filter(|earlier| files.values().all(|bytes| bytes != *earlier)) {
        files.insert("data.json".to_owned(), earlier.clone());
    }
    let refuse = |remark: Remark| {
        tell(&remark.to_string());
        Failure::Reported
    };
    let mut sampler = Sampler::new(&files, arguments.notation);
    sampler.check_project().map_err(refuse)?;
    let paths = disk::find_samples(&arguments.events);
    for path in paths.inspect_err(|_| sampler.unreadable().iter().for_each(|remark| tell(&format!("{remark}\n"))))? {
        let name = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        sampler.read(&name, disk::open(&path)?).map_err(refuse)?;
    }
    let inferred = sampler.finish().map_err(refuse)?;
    inferred.remarks.iter().take(MOST_SHOWN).for_each(|remark| tell(&format!("{remark}\n")));
    if inferred.remarks.len() > MOST_SHOWN {
        tell(&format!("and {} more messages", inferred.remarks.len() - MOST_SHOWN));
    }
    let Some(out) = &arguments.out else { return print(&inferred.text) };
    if earlier.is_some_and(|earlier| files.get(&inferred.path) != Some(&earlier)) {
        let message =
            format!("{} is another of the project's files; its streams go in {}", out.display(), inferred.path);
        return Err(Failure::Message(message));
    }
    disk::write_file(out, inferred.text.as_bytes())?;
    let rows = inferred.streams.iter().take(MOST_SHOWN);
    let rows = rows
        .map(|found| vec![found.name.clone(), found.events.to_string(), found.rate.map(figure).unwrap_or_default()]);
    print(&table(1, &["stream", "records", "a second"], rows))?;
    tell(&format!("Wrote {}, with figures for {} of its streams.", out.display(), inferred.streams.len()));
    Ok(())
}
