//! Results that were saved.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use benches::data::repository;
use serde::{Deserialize, Serialize};
use sim_assets::Error;
use sim_assets::files::{self, FileKind, Output};

use super::metric::{Reading, Readings, Unit};
use super::verdict::Contender;
use crate::machine::Machine;
use crate::{Failure, figure};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Baseline {
    version: u32,
    #[serde(flatten)]
    pub machine: Machine,
    ms: BTreeMap<String, f64>,
    bytes: BTreeMap<String, f64>,
}

impl Baseline {
    pub const KIND: FileKind = FileKind::checked_by("baseline", |path| Self::load(path).map(drop));

    pub fn new(machine: Machine, readings: &Readings) -> Self {
        // Further digits would be noise, in the file's history too.
        let rounded = |value: f64| format!("{value:.3e}").parse().unwrap_or(value);
        let of = |unit| {
            let readings = readings.0.iter().filter(|(_, reading)| reading.unit == unit);
            readings.map(|(name, reading)| (name.clone(), rounded(reading.value()))).collect()
        };
        Self { version: VERSION, machine, ms: of(Unit::Ms), bytes: of(Unit::Bytes) }
    }

    pub fn path(name: Option<&str>, machine: &Machine) -> Result<PathBuf, Failure> {
        let words = machine.cpu.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let own = words.collect::<Vec<_>>().join("-").to_lowercase();
        let name = name.map_or(&*own, |name| name.strip_suffix(".json").unwrap_or(name));
        if name.is_empty() || name.contains(['/', '\\']) {
            return Err(
                format!("`{name}` is no name for a baseline: give the NAME of benches/baselines/NAME.json").into()
            );
        }
        Ok(repository().join("benches/baselines").join(format!("{name}.json")))
    }

    /// The first that has been saved, on whatever machine.
    pub fn any() -> Option<PathBuf> {
        let files = repository().join("benches/baselines").read_dir().ok()?.flatten().map(|file| file.path());
        files.filter(|path| path.extension().is_some_and(|it| it == "json")).min()
    }

    pub fn load(path: &Path) -> Result<Self, Error> {
        if !path.exists() {
            return Err(Error::new(path, "there is no such baseline: write it with --save, or use --against REVISION"));
        }
        Self::parse(&files::read_text(path, "baseline")?).map_err(|cause| Error::new(path, cause))
    }

    fn parse(text: &str) -> Result<Self, Failure> {
        let mut json: serde_json::Value =
            serde_json::from_str(text).map_err(|cause| format!("not valid JSON: {cause}"))?;
        match json["version"].as_f64() {
            // JSON has one kind of number, so another program may have written it as 1.0.
            Some(version) if version == f64::from(VERSION) => json["version"] = VERSION.into(),
            Some(version) => return Err(format!("it is of version {version}, and this program reads {VERSION}").into()),
            None => {}
        }
        let baseline: Self = serde_path_to_error::deserialize(json)?;
        match baseline.ms.iter().chain(&baseline.bytes).find(|(_, value)| **value <= 0.0) {
            Some((name, value)) => Err(format!("`{name}` must be above zero, not {}", figure(*value)).into()),
            None => Ok(baseline),
        }
    }

    pub fn save(&self, output: &Output) -> Result<(), Failure> {
        output.write((serde_json::to_string_pretty(self)? + "\n").as_bytes())?;
        println!("{} metrics written to {}", self.ms.len() + self.bytes.len(), output.path().display());
        Ok(())
    }
}

impl Contender for Baseline {
    fn measure(&mut self, _: Option<&BTreeSet<String>>) -> Result<Readings, Failure> {
        let all = [(&self.ms, Unit::Ms), (&self.bytes, Unit::Bytes)].into_iter().flat_map(|(values, unit)| {
            values.iter().map(move |(name, &value)| (name.clone(), Reading::single(value, unit)))
        });
        Ok(Readings(all.collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = r#"{"version": 1, "cpu": "Some CPU (CPUID a1)", "simd": "avx2", "adapter": null,
        "software_adapter": false, "ms": {"scene/pile/mean": 1.234}, "bytes": {"scene/pile/snapshot": 1000.0}}"#;

    #[test]
    fn a_baseline_comes_back_as_it_was_written() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, format!("\u{feff}{TEXT}\r\n").replace(": 1,", ": 1.0,")).unwrap();
        let mut baseline = Baseline::load(file.path()).unwrap();
        let again = Baseline::new(baseline.machine.clone(), &baseline.measure(None).unwrap());
        assert_eq!(serde_json::to_value(&again).unwrap(), serde_json::from_str::<serde_json::Value>(TEXT).unwrap());
        assert!(Baseline::path(None, &again.machine).unwrap().ends_with("baselines/some-cpu-cpuid-a1.json"));
    }

    #[test]
    fn a_damaged_or_newer_baseline_is_refused_with_its_cause() {
        for (from, to, cause) in [
            (": 1,", ": 2,", "version 2"),
            ("1.234", "0", "above zero"),
            ("1.234", "null", "ms.scene/pile/mean"),
            ("\"ms\"", "\"sm\"", "`ms`"),
            ("}}", "", "line 2"),
        ] {
            let failure = Baseline::parse(&TEXT.replace(from, to)).err().unwrap().to_string();
            assert!(failure.contains(cause), "{failure}");
        }
    }

    #[test]
    fn the_committed_baselines_open() {
        let files: Vec<_> = repository().join("benches/baselines").read_dir().unwrap().collect();
        assert!(!files.is_empty());
        files.into_iter().for_each(|file| assert!(!Baseline::load(&file.unwrap().path()).unwrap().ms.is_empty()));
    }
}
