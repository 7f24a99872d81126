//! `fetch-assets`. A file is checked in memory, and takes its name only once it is right and whole.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use sim_assets::files::{FileKind, Output};
use ureq::Proxy;
use ureq::tls::{RootCerts, TlsConfig};

use super::pins::{HEADING, attribution};
use super::{Pack, Packs, Pin, cook, pinned};
use crate::Error;
use crate::arguments::Fetch;

/// With no network, the rest would only fail in the same way, and slowly.
const MOST_UNANSWERED: u32 = 3;
const CREDITS: FileKind = FileKind::starting_with("list of the packs' credits", HEADING.as_bytes());
/// It has a name that is pinned, in its pack's own folder, so any other file there is a damaged copy.
const DOWNLOAD: FileKind = FileKind::any("download");

/// Where the files come from.
pub enum Supply {
    Pinned,
    Mirror(String),
    Folder(PathBuf),
}

pub fn fetch_assets(arguments: &Fetch, folder: Option<&Path>) -> Result<(), Error> {
    let supply = match (&arguments.from, &arguments.mirror) {
        (Some(from), _) if !from.is_dir() => return Err(sim_assets::Error::new(from, "there is no such folder").into()),
        (Some(from), _) => Supply::Folder(from.clone()),
        (None, Some(url)) => Supply::Mirror(url.trim_end_matches('/').to_owned()),
        (None, None) => Supply::Pinned,
    };
    fetch(&pinned(), &supply, &Packs::new(folder), Proxy::try_from_env()).map(|summary| println!("{summary}"))
}

/// Gets what is missing, then cooks and credits each pack that is whole. Returns a summary.
pub fn fetch(list: &[Pack], supply: &Supply, packs: &Packs, proxy: Option<Proxy>) -> Result<String, Error> {
    make_folder(&packs.folder)?;
    let credits = Output::new(&packs.folder.join("ATTRIBUTION.md"), CREDITS)?;
    let mut files = list.iter().flat_map(|pack| pack.files.iter().map(|pin| pack.path(pin)));
    files.try_for_each(|file| FileKind::COOKED.check_replaceable(&packs.cooked(&file)))?;
    let pins = || list.iter().flat_map(|pack| &pack.files);
    let progress =
        progress_bar(pins().map(|pin| pin.bytes).sum(), "Fetching [{bar:30}] {bytes} of {total_bytes} {wide_msg}");
    let mut fetcher = Fetcher {
        supply,
        packs,
        agent: agent(proxy),
        progress,
        fetched: Vec::new(),
        faults: Vec::new(),
        unanswered: 0,
    };
    let whole = Vec::from_iter(list.iter().filter(|pack| fetcher.get_pack(pack)));
    let Fetcher { progress, fetched, mut faults, .. } = fetcher;
    progress.finish_and_clear();

    let cooked = cook::all(&whole, &fetched, packs, &mut faults);
    if !whole.is_empty() {
        credits.write(attribution(&whole).as_bytes())?;
    }
    let (folder, fetched, all) = (packs.folder.display(), fetched.len(), pins().count());
    if faults.is_empty() {
        let counts = format!("fetched {fetched} files, kept {}, cooked {cooked}", all - fetched);
        return Ok(format!("{} packs are ready in {folder}: {counts}. ATTRIBUTION.md there credits them.", list.len()));
    }
    let ready = format!(
        "only {} of {} packs are whole in {folder}, and those are kept for the next try",
        whole.len(),
        list.len()
    );
    Err(format!("{ready}\n  {}", faults.join("\n  ")).into())
}

pub(super) fn progress_bar(length: u64, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    ProgressBar::new(length).with_style(style.progress_chars("=> "))
}

pub(super) fn make_folder(folder: &Path) -> Result<(), sim_assets::Error> {
    std::fs::create_dir_all(folder)
        .map_err(|cause| sim_assets::Error::new(folder, format!("cannot make the folder: {cause}")))
}

#[allow(deprecated, reason = "the files are public and hashed, and the other provider takes minutes to build")]
fn agent(proxy: Option<Proxy>) -> ureq::Agent {
    // It fails only if it was done before.
    _ = rustls::crypto::ring::default_provider().install_default();
    let seconds = |seconds| Some(Duration::from_secs(seconds));
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build();
    let config = ureq::Agent::config_builder().tls_config(tls).proxy(proxy);
    let config = config.timeout_connect(seconds(15)).timeout_recv_response(seconds(30));
    config.timeout_resolve(seconds(15)).timeout_recv_body(seconds(600)).max_redirects(5).build().into()
}

struct Fetcher<'a> {
    supply: &'a Supply,
    packs: &'a Packs,
    agent: ureq::Agent,
    progress: ProgressBar,
    fetched: Vec<String>,
    faults: Vec<String>,
    /// Requests in a row that reached no server.
    unanswered: u32,
}

impl Fetcher<'_> {
    /// Returns whether it is whole.
    fn get_pack(&mut self, pack: &Pack) -> bool {
        let (mut is_whole, mut faults) = (true, Vec::new());
        for pin in &pack.files {
            let (path, done) = (pack.path(pin), self.progress.position() + pin.bytes);
            self.progress.set_message(path.clone());
            let is_kept = std::fs::read(self.packs.folder.join(&path)).is_ok_and(|old| pin.check(&old).is_ok());
            match (!is_kept && self.unanswered < MOST_UNANSWERED).then(|| self.get(pack, pin)) {
                Some(Ok(())) => self.fetched.push(path),
                Some(Err(cause)) => {
                    is_whole = false;
                    faults.push(format!("{path}: {cause}"));
                }
                None => is_whole &= is_kept,
            }
            self.progress.set_position(done);
        }
        let more =
            if faults.len() > 1 { format!(" (and {} more of this pack)", faults.len() - 1) } else { String::new() };
        self.faults.extend(faults.first().map(|first| format!("{first}{more}")));
        is_whole
    }

    fn get(&mut self, pack: &Pack, pin: &Pin) -> Result<(), String> {
        let reader: Box<dyn Read> = match self.supply {
            Supply::Pinned => self.download(&pack.url(pin))?,
            Supply::Mirror(url) => self.download(&format!("{url}/{}", pack.path(pin)))?,
            Supply::Folder(folder) => {
                let path = folder.join(pack.path(pin));
                Box::new(File::open(&path).map_err(|cause| format!("cannot read {}: {cause}", path.display()))?)
            }
        };
        // One byte too many is enough to know that it is wrong.
        let (mut reader, mut content) = (self.progress.wrap_read(reader).take(pin.bytes + 1), Vec::new());
        let read = reader.read_to_end(&mut content);
        read.map_err(|cause| format!("it was cut off after {} of {} bytes: {cause}", content.len(), pin.bytes))?;
        pin.check(&content)?;
        let path = self.packs.folder.join(pack.path(pin));
        let written =
            path.parent().map_or(Ok(()), make_folder).and_then(|()| Output::new(&path, DOWNLOAD)?.write(&content));
        written.map_err(|fault| fault.to_string())
    }

    fn download(&mut self, url: &str) -> Result<Box<dyn Read>, String> {
        let response = self.agent.get(url).call();
        let is_answered = matches!(response, Ok(_) | Err(ureq::Error::StatusCode(_) | ureq::Error::TooManyRedirects));
        self.unanswered = if is_answered { 0 } else { self.unanswered + 1 };
        Ok(Box::new(response.map_err(|cause| format!("cannot get {url}: {cause}"))?.into_body().into_reader()))
    }
}
