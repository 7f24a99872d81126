//! The command line.

use std::num::NonZeroU16;
use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args, Parser, Subcommand};
use frontend_desktop::DOWNLOADS;
use sample_rules::SEATS;
use sim_assets::files::{self, FileKind};

use crate::coop::PLACES;
use crate::coop::greeting::{ANY_SEAT, HOST, SPECTATOR};
use crate::level::LevelName;

/// Gem Rush: take every gem, while a swarm gives chase
#[derive(Parser)]
#[command(name = "sample-game", version)]
#[command(group = ArgGroup::new("network").multiple(true).conflicts_with("replay"))]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// arena, dungeon, outpost, or the path of a glTF file [default: arena, or the save's own]
    #[arg(long, value_name = "NAME|PATH")]
    pub level: Option<LevelName>,
    /// Lays out the arena, and all that is placed on any level [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Where the downloaded packs are [default: in your data folder]
    #[arg(long, value_name = "DIR", global = true)]
    pub assets: Option<PathBuf>,
    /// Where settings.txt, input.txt and the save slots are [default: in your configuration folder]
    #[arg(long, value_name = "DIR")]
    pub config_dir: Option<PathBuf>,
    /// Lets the autopilot play, up to the win
    #[arg(long)]
    pub autopilot: bool,
    /// Runs as fast as it can, with no window, sound or title screen, up to the win
    #[arg(long)]
    pub headless: bool,
    /// Like --headless, and leaves the GPU out too
    #[arg(long)]
    pub no_render: bool,
    /// Stops after this many ticks, of which there are 60 a second [default when headless: 36000]
    #[arg(long, value_name = "N")]
    pub ticks: Option<u64>,
    /// Of the window or the picture
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    pub size: [u32; 2],
    /// Writes a picture at the end
    #[arg(long, value_name = "PNG", conflicts_with = "no_render")]
    pub screenshot: Option<PathBuf>,
    /// The SIMD back end. Each gives the same result
    #[arg(long, default_value = "auto", value_parser = ["auto", "scalar", "portable", "avx2", "avx512"])]
    pub simd: String,
    /// How many threads run a tick. Any number gives the same result
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=256))]
    pub threads: u16,
    /// Starts from a save
    #[arg(long, value_name = "FILE")]
    pub load: Option<PathBuf>,
    /// Writes a save at the end
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// Records a replay
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Plays a replay, and fails if the game parts from one of this simulation revision
    #[arg(long, value_name = "FILE", conflicts_with_all = ["load", "autopilot"])]
    pub replay: Option<PathBuf>,
    /// Hosts a game at this UDP address and no other, such as 192.168.1.5:7000; or is a guest's own address
    #[arg(long, value_name = "ADDRESS", value_parser = address, group = "network")]
    pub listen: Option<String>,
    /// Joins the host at this address. With --player 0, it is the only guest that is admitted
    #[arg(long, value_name = "ADDRESS", value_parser = address, group = "network")]
    pub peer: Option<String>,
    /// Which player this side is. 0 is the host [default: 0, or with --peer any seat that is free]
    #[arg(long, value_name = "0-3", value_parser = clap::value_parser!(u8).range(0..SEATS as i64), requires = "network")]
    #[arg(requires_ifs = [("0", "listen"), ("1", "peer"), ("2", "peer"), ("3", "peer")])]
    pub player: Option<u8>,
    /// Watches the game at --peer, and takes no seat
    #[arg(long, requires = "peer", conflicts_with_all = ["player", "wait_for"])]
    pub spectate: bool,
    /// As the host, starts once this many players or spectators have joined [default: 0]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(0..PLACES as i64))]
    #[arg(requires = "listen", conflicts_with = "peer")]
    pub wait_for: Option<u8>,
    /// Flips one bit of the state in this tick, to show how a desync is found and repaired
    #[arg(long, value_name = "TICK")]
    pub plant_desync: Option<u64>,
    /// Panics half way through this tick, to show that the save and the replay are still written
    #[arg(long, value_name = "TICK", hide = true)]
    pub plant_panic: Option<u64>,
    /// Prints the report as one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Gets, checks and cooks the packs of art and sound (14 MB)
    FetchAssets(Fetch),
}

#[derive(Args)]
pub struct Fetch {
    /// Takes them from a folder, which has one folder for each pack
    #[arg(long, value_name = "DIR")]
    pub from: Option<PathBuf>,
    /// Takes them from a server that is laid out in the same way
    #[arg(long, value_name = "URL", conflicts_with = "from")]
    pub mirror: Option<String>,
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |side: &str| side.trim().parse().ok().filter(|side| (1..=16_384).contains(side));
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| "a size is like 1280x720, with each side from 1 to 16384".to_owned())
}

fn address(text: &str) -> Result<String, &'static str> {
    let is_whole = |(host, port): (&str, &str)| !host.is_empty() && port.parse::<NonZeroU16>().is_ok();
    let whole = text.rsplit_once(':').is_some_and(is_whole).then(|| text.to_owned());
    whole.ok_or("an address is a host and a port from 1 to 65535, like 127.0.0.1:7000 or [::1]:7000")
}

impl Arguments {
    /// As a page takes them from its address. What it writes is a download, so that no link can replace a player's save.
    pub fn for_page(mut self) -> Result<Self, crate::Error> {
        if self.wish().is_some() {
            return Err("playing together needs UDP, which a page does not have".to_owned().into());
        }
        for path in [&mut self.save, &mut self.record, &mut self.screenshot].into_iter().flatten() {
            *path = Path::new(DOWNLOADS).join(path.file_name().unwrap_or("output".as_ref()));
        }
        Ok(Self { threads: 1, ..self })
    }

    /// What this side asks to be, if the game is shared.
    pub(crate) fn wish(&self) -> Option<u32> {
        let guest = self.peer.as_ref().map(|_| if self.spectate { SPECTATOR } else { ANY_SEAT });
        self.player.map(u32::from).or(guest).or(self.listen.as_ref().map(|_| HOST))
    }

    /// Finds out before the game, and not after it, that an output cannot be written or would destroy another file.
    pub(crate) fn check_outputs(&self) -> Result<(), sim_assets::Error> {
        let level = if let Some(LevelName::File(path)) = &self.level { Some(path.as_path()) } else { None };
        let [save, record, screenshot, load, replay] =
            [&self.save, &self.record, &self.screenshot, &self.load, &self.replay].map(Option::as_deref);
        let outputs = [(save, crate::scene::SAVE), (record, FileKind::REPLAY), (screenshot, FileKind::PNG)];
        files::check_outputs(&outputs, replay.into_iter().chain(level))?;
        // A game may be saved over the save that it was loaded from.
        files::check_outputs(&outputs[1..], load)
    }
}
