//! The saved projects. What could not be written yet stays in memory, and is read from there.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use cep_planner::app::protocol::{decode, encode};
use wasm_bindgen::closure::Closure;
use yew::Callback;
use yew::platform::spawn_local;

use crate::glue;
use crate::state::{Action, FORMAT, Header, Project, Sample, Saving};

/// Copying more would hold up the saving of the project.
const MOST_SAMPLE_BYTES: f64 = 200e6;

pub struct Shelf {
    dispatch: Callback<Action>,
    unsaved: RefCell<BTreeMap<String, Project>>,
    /// By project, with whether it is still to be written.
    samples: RefCell<BTreeMap<String, (Rc<Sample>, bool)>>,
    /// What this tab last read or wrote.
    versions: RefCell<BTreeMap<String, u32>>,
    /// The project that this tab shows.
    current: RefCell<String>,
    /// Another tab has deleted that project.
    is_orphaned: Cell<bool>,
    is_writing: Cell<bool>,
}

impl Shelf {
    pub fn new(dispatch: Callback<Action>) -> Rc<Self> {
        let (unsaved, samples, versions, current, is_orphaned, is_writing) = Default::default();
        let shelf = Rc::new(Self { dispatch, unsaved, samples, versions, current, is_orphaned, is_writing });
        let watcher = shelf.clone();
        glue::watch_projects(Closure::<dyn Fn(String)>::new(move |id| watcher.follow(id)).into_js_value());
        shelf
    }

    pub fn is_saved(&self) -> bool {
        self.unsaved.borrow().is_empty() && !self.is_writing.get() && !self.is_orphaned.get()
    }

    pub fn show(&self, id: &str) {
        glue::note_project(id);
        if self.current.replace(id.to_owned()) != id {
            self.is_orphaned.set(false);
        }
    }

    pub fn current(&self) -> String {
        self.current.borrow().clone()
    }

    /// The last saved first. Storage that cannot be read lists nothing, and is reported by the first save.
    pub async fn list(&self) -> Rc<Vec<Header>> {
        let stored: Vec<Header> =
            glue::list_projects().await.ok().and_then(|list| decode(list).ok()).unwrap_or_default();
        let unsaved = self.unsaved.borrow();
        let stored = stored.into_iter().filter(|header| !unsaved.contains_key(&header.id));
        let headers = Rc::new(unsaved.values().map(|(header, _)| header.clone()).chain(stored).collect::<Vec<_>>());
        self.dispatch.emit(Action::List(headers.clone()));
        headers
    }

    pub async fn load(&self, id: &str) -> Result<Project, String> {
        if let Some(project) = self.unsaved.borrow().get(id) {
            return Ok(project.clone());
        }
        let project = read(id).await?;
        self.versions.borrow_mut().insert(id.to_owned(), project.0.version);
        Ok(project)
    }

    pub async fn load_sample(&self, id: &str) -> Rc<Sample> {
        if let Some((sample, _)) = self.samples.borrow().get(id) {
            return sample.clone();
        }
        glue::load_sample(id).await.ok().and_then(|stored| decode(stored).ok()).unwrap_or_default()
    }

    /// It is written with the next change of its project.
    pub fn keep_sample(&self, id: &str, sample: Rc<Sample>) {
        if *sample != Sample::default() {
            self.samples.borrow_mut().insert(id.to_owned(), (sample, true));
        }
    }

    pub async fn delete(&self, id: &str) {
        self.samples.borrow_mut().remove(id);
        self.unsaved.borrow_mut().remove(id);
        if let Err(error) = glue::delete_project(id).await {
            self.dispatch.emit(Action::Complain(format!("The project was not deleted: {}.", glue::reason(error))));
        }
        self.list().await;
    }

    pub fn save(self: &Rc<Self>, project: Project) {
        self.hold(project);
        self.flush();
    }

    fn hold(&self, project: Project) {
        self.is_orphaned.set(false);
        glue::hold_project(encode(&project.0), encode(&project.1));
        self.unsaved.borrow_mut().insert(project.0.id.clone(), project);
    }

    /// One write at a time, each of the newest text.
    pub fn flush(self: &Rc<Self>) {
        if self.is_writing.replace(true) {
            return;
        }
        let shelf = self.clone();
        spawn_local(async move {
            let outcome = shelf.write_all().await;
            shelf.is_writing.set(false);
            shelf.dispatch.emit(Action::Saved(outcome.map_or_else(Saving::Failed, |()| Saving::Done)));
            shelf.list().await;
        });
    }

    async fn write_all(&self) -> Result<(), String> {
        loop {
            // The open project goes first, so that another that does not fit cannot hold it up.
            let open = self.unsaved.borrow().get(&*self.current.borrow()).cloned();
            let next = open.or_else(|| self.unsaved.borrow().values().next().cloned());
            let Some(project @ (header, document)) = &next else {
                if self.write_a_sample().await {
                    continue;
                }
                return Ok(());
            };
            let version = self.versions.borrow().get(&header.id).copied().unwrap_or(0);
            let written = glue::save_project(&header.id, version).await;
            let Some(version) = decode(written.map_err(glue::reason)?)? else {
                self.fork(header).await;
                continue;
            };
            self.versions.borrow_mut().insert(header.id.clone(), version);
            self.unsaved.borrow_mut().retain(|_, other| !(other.0 == project.0 && Rc::ptr_eq(&other.1, document)));
        }
    }

    /// Says whether one was due. Its events are stored only while they are needed, and only if there is room.
    async fn write_a_sample(&self) -> bool {
        let due =
            self.samples.borrow_mut().iter_mut().find(|(_, (_, is_due))| *is_due).map(|(id, (sample, is_due))| {
                *is_due = false;
                (id.clone(), sample.clone())
            });
        let Some((id, sample)) = due else { return false };
        let mut bare = (*sample).clone();
        bare.files.clear();
        let is_kept =
            sample.is_open() && sample.files.iter().map(|one| one.file.size()).sum::<f64>() <= MOST_SAMPLE_BYTES;
        if !is_kept || glue::save_sample(&id, encode(&sample)).await.is_err() {
            // The project itself is saved, and the sample can be dropped again.
            let _ = glue::save_sample(&id, encode(&bare)).await;
        }
        true
    }

    /// Another tab has saved the project since this one read it, so this tab's text goes on as a copy.
    async fn fork(&self, header: &Header) {
        let copy = Header::new(&format!("{} (copy)", header.name), header.example.clone(), &self.list().await);
        let Some((_, document)) = self.unsaved.borrow_mut().remove(&header.id) else { return };
        glue::release_project(&header.id);
        self.hold((copy.clone(), document));
        self.dispatch.emit(Action::Fork { of: header.id.clone(), copy });
    }

    /// Takes up what another tab has saved or deleted, unless this one has changes of its own.
    fn follow(self: &Rc<Self>, id: String) {
        let shelf = self.clone();
        spawn_local(async move {
            let is_wanted = || *shelf.current.borrow() == id && !shelf.unsaved.borrow().contains_key(&id);
            if is_wanted()
                && let Ok(project) = read(&id).await
                && is_wanted()
                && shelf.versions.borrow().get(&id) < Some(&project.0.version)
            {
                shelf.versions.borrow_mut().insert(id.clone(), project.0.version);
                shelf.is_orphaned.set(false);
                shelf.dispatch.emit(Action::Follow(project));
            }
            if shelf.list().await.iter().all(|header| header.id != id) && is_wanted() {
                shelf.is_orphaned.set(true);
                shelf.dispatch.emit(Action::Saved(Saving::Deleted));
            }
        });
    }
}

async fn read(id: &str) -> Result<Project, String> {
    let stored = js_sys::Array::from(&glue::load_project(id).await.map_err(glue::reason)?);
    let header: Header = decode::<Option<_>>(stored.get(0))?.ok_or("it has been deleted")?;
    if header.format > FORMAT {
        return Err("it was saved by a later version of this page".to_owned());
    }
    Ok((header, Rc::new(decode(stored.get(1))?)))
}
