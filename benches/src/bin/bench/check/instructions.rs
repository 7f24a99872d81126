//! Counts the instructions of each scene's ticks, which no other load on the machine can change.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::metric::{Reading, Readings, Unit};
use super::verdict::Contender;
use crate::programs::{Workspace, output_of, work_folder};
use crate::{Failure, scenes};

/// Valgrind is slow, and by now the bodies of most scenes have landed.
const TICKS: u32 = 150;

pub struct Instructions {
    sim: PathBuf,
    /// Each with the name of its metric.
    scenes: Vec<(String, PathBuf)>,
}

impl Instructions {
    /// For the metrics that start with `prefix`.
    pub fn build(workspace: &Workspace, prefix: &str) -> Result<Self, Failure> {
        output_of(Command::new("valgrind").arg("--version"))
            .map_err(|cause| format!("--instructions needs Valgrind ({cause})"))?;
        let all = [scenes::standard()?, scenes::suite()?].concat().into_iter();
        let named = all.map(|path| (format!("scene/{}/instructions", scenes::name_of(&path)), path));
        let scenes = Vec::from_iter(named.filter(|(name, _)| name.starts_with(prefix)));
        if scenes.is_empty() {
            return Err(
                format!("no count of instructions starts with `{prefix}`: they are scene/NAME/instructions").into()
            );
        }
        Ok(Self { sim: workspace.program("--bin sim")?, scenes })
    }

    fn of_run(&self, scene: &Path, ticks: u32) -> Result<f64, Failure> {
        let counts = tempfile::NamedTempFile::new_in(work_folder()?)?.into_temp_path();
        let mut command = Command::new("valgrind");
        // Valgrind reads a `%` in the option as its own, but not in a variable.
        command
            .args(["--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=%q{COUNTS}"])
            .env("COUNTS", &counts);
        command.arg(&self.sim).arg("run").arg(scene).args(["--threads", "1", "--ticks", &ticks.to_string()]);
        output_of(&mut command)?;
        total(&std::fs::read_to_string(&counts)?)
    }
}

impl Contender for Instructions {
    fn measure(&mut self, _: Option<&BTreeSet<String>>) -> Result<Readings, Failure> {
        let mut all = Readings::default();
        for (name, scene) in &self.scenes {
            eprintln!("Counting {name}");
            // A run of no ticks has the loading alone.
            let count = (self.of_run(scene, TICKS)? - self.of_run(scene, 0)?) / f64::from(TICKS);
            all.0.insert(name.clone(), Reading::single(count, Unit::Instructions));
        }
        Ok(all)
    }
}

/// From a file that Cachegrind wrote.
fn total(counts: &str) -> Result<f64, Failure> {
    let summary = counts.lines().rev().find_map(|line| line.strip_prefix("summary:"));
    Ok(summary.and_then(|it| it.split_whitespace().next()).ok_or("Cachegrind wrote no summary")?.parse()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_count_is_the_first_figure_of_the_summary() {
        assert_eq!(total("cmd: sim\nevents: Ir\nfn=main\n0 12\nsummary: 5000000012 7\n").unwrap(), 5_000_000_012.0);
        assert!(total("cmd: sim\nevents: Ir\n").is_err());
    }
}
