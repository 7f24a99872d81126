//! The defaults of Tiled's classes. A map holds only the values that differ from them; they are in its project's file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value;

use super::Importer;
use super::element::Element;

/// The members of each class, by its name.
pub(super) type Classes = HashMap<String, Rc<[Value]>>;

impl Importer {
    /// `None` unless the map's project has such a class. The project is looked for when a class is first met.
    pub(super) fn members_of(&mut self, class: &str) -> Option<Rc<[Value]>> {
        if self.classes.is_none() {
            let read = self.read_project();
            let warn = |cause| self.warnings.add(format!("the defaults of its classes are left out: {cause}"));
            self.classes = Some(read.map_err(warn).unwrap_or_default());
        }
        self.classes.as_ref()?.get(class).cloned()
    }

    fn read_project(&mut self) -> Result<Classes, String> {
        let projects = self.identity.ancestors().skip(1).map(projects_in).find(|found| !found.is_empty());
        let path = match projects.as_deref() {
            None => return Ok(Classes::new()),
            Some([only]) => only,
            Some(several) => {
                let names = Vec::from_iter(several.iter().filter_map(|path| path.file_name()?.to_str()));
                return Err(format!("it may belong to any of the projects {}", names.join(", ")));
            }
        };
        let project = self.read_file(path, "project")?;
        let class =
            |it: Element<'_>| Some((it.text("name")?.to_owned(), it.0["members"].as_array()?.as_slice().into()));
        Ok(Element(&project).list("propertyTypes")?.filter_map(class).collect())
    }
}

fn projects_in(folder: &Path) -> Vec<PathBuf> {
    let files = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut projects = Vec::from_iter(files.filter(|path| path.extension().is_some_and(|it| it == "tiled-project")));
    projects.sort();
    projects
}
