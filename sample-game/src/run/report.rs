//! How a run went, as JSON or for a person.

use std::collections::BTreeMap;
use std::io::{self, Write};

use alloc_guard::Library;
use frontend_desktop::console;
use sample_rules::{Game, Gem, OrbitLight};
use serde::Serialize;
use sim_assets::effort::EffortTally;
use sim_assets::timing::Spread;
use sim_core::World;
use web_time::Instant;

use super::session::Session;
use crate::coop::{Coop, Rollbacks, Status, Summary};
use crate::look::clock;
use crate::{Arguments, warn};

/// Over every game of a run, the title's too.
#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub started: Option<Instant>,
    pub frames: u64,
    pub allocations: u64,
    pub foreign: [u64; Library::ALL.len()],
    pub dropped: u64,
}

impl Totals {
    pub fn add(&mut self, play: &frontend_desktop::Report) {
        self.frames += play.frames;
        self.allocations += play.allocations.expect("the game installs the guarded allocator");
        self.dropped += play.dropped.total() + play.dropped_draws;
        for (total, &library) in self.foreign.iter_mut().zip(Library::ALL) {
            *total += play.foreign_allocations(library).unwrap_or(0);
        }
    }
}

#[derive(Serialize)]
pub struct Report {
    level: String,
    seed: u64,
    ticks: u64,
    frames: u64,
    simd: &'static str,
    threads: u16,
    hash: String,
    allocations: u64,
    foreign_allocations: BTreeMap<&'static str, u64>,
    dropped: u64,
    won: bool,
    collected: u32,
    collectables: u32,
    score: u32,
    catches: u32,
    timer_ticks: u32,
    body_count: usize,
    light_count: usize,
    adapter: Option<String>,
    startup_ms: Option<f64>,
    level_ms: f64,
    frame_ms: Spread,
    physics_ms: Spread,
    submit_ms: Spread,
    wait_ms: Spread,
    effort: EffortTally,
    coop: Option<Summary>,
    #[serde(skip)]
    first_frame: Option<Instant>,
}

impl Report {
    pub fn new(
        world: &World<'_>,
        session: &Session<'_>,
        totals: Totals,
        adapter: Option<String>,
    ) -> Result<Self, sim_core::Error> {
        let (progress, [collected, collectables]) = (Game::read(world)?.progress, Gem::tally(world)?);
        Ok(Self {
            level: session.origin.level.to_string(),
            seed: session.origin.seed,
            ticks: world.ticks(),
            frames: totals.frames,
            simd: world.simd().name(),
            threads: 1,
            hash: format!("{:016x}", world.hash()),
            allocations: totals.allocations,
            foreign_allocations: Library::ALL.iter().map(|library| library.name()).zip(totals.foreign).collect(),
            dropped: totals.dropped,
            won: progress.is_won(),
            collected,
            collectables,
            score: progress.score,
            catches: progress.catches,
            timer_ticks: progress.ticks,
            body_count: world.physics.ids().len(),
            light_count: world.tables.view::<OrbitLight>()?.len(),
            adapter,
            startup_ms: None,
            level_ms: 0.0,
            frame_ms: session.frame_times.spread(),
            physics_ms: session.physics_times.spread(),
            submit_ms: session.submit_times.spread(),
            wait_ms: session.wait_times.spread(),
            effort: session.effort,
            coop: session.coop.as_ref().map(Coop::summary),
            first_frame: totals.started.or(session.started),
        })
    }

    /// The program `started`, and then had its first game `staged`.
    pub fn print(mut self, arguments: &Arguments, started: Instant, staged: Instant) -> io::Result<()> {
        (self.threads, self.level_ms) = (arguments.threads, (staged - started).as_secs_f64() * 1e3);
        self.startup_ms = self.first_frame.map(|first| (first - started).as_secs_f64() * 1e3);
        if self.dropped > 0 {
            warn(format_args!("{} contacts, events, particles or draws were dropped for want of room", self.dropped));
        }
        let mut text = Vec::new();
        if arguments.json {
            serde_json::to_writer(&mut text, &self)?
        } else {
            self.summarise(&mut text)?
        }
        let printed = console::print(String::from_utf8_lossy(&text).trim_end());
        printed.or_else(|cause| if cause.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(cause) })
    }

    fn summarise(&self, out: &mut impl Write) -> io::Result<()> {
        let Self { level, seed, ticks, simd, threads, hash, collected, collectables, score, catches, .. } = self;
        let (verdict, time) = (if self.won { "won in" } else { "stopped at" }, clock(self.timer_ticks));
        writeln!(out, "{level}, seed {seed}: {verdict} {time}, with {collected} of {collectables} gems")?;
        writeln!(out, "  score        {score}; times caught: {catches}")?;
        writeln!(out, "  world        {} bodies, {} moving lights, hash {hash}", self.body_count, self.light_count)?;
        writeln!(
            out,
            "  ticks        {ticks}, on {simd} with {threads} thread{}",
            if *threads == 1 { "" } else { "s" }
        )?;
        writeln!(out, "  allocations  {} of ours in all frames; drops: {}", self.allocations, self.dropped)?;
        writeln!(out, "  effort       {}", self.effort)?;
        if let Some(Summary { player, peer, confirmed_ticks, desyncs, bad_packets, rollbacks, .. }) = &self.coop {
            let role = player.map_or("spectator".to_owned(), |seat| format!("player {seat}"));
            let company = match peer {
                Status::Waiting | Status::Alone => "nobody came".to_owned(),
                Status::Together => "together at the end".to_owned(),
                Status::Left | Status::Lost => format!("together up to tick {confirmed_ticks}"),
            };
            writeln!(out, "  {role:<12} {company}; desyncs: {desyncs}; bad packets: {bad_packets}")?;
            if let Rollbacks { count, mean_ticks: Some(mean), max_ticks, ms: Spread { mean: Some(ms), .. } } = rollbacks
            {
                writeln!(
                    out,
                    "  rollbacks    {count}, of {mean:.1} ticks and {ms:.2} ms on average; the deepest {max_ticks}"
                )?;
            }
        }
        if let Some(adapter) = &self.adapter {
            writeln!(out, "  adapter      {adapter}, {} frames", self.frames)?;
        }
        if let Some(startup) = self.startup_ms {
            writeln!(out, "  start-up     {startup:.0} ms, of which the level took {:.0}", self.level_ms)?;
        }
        for (label, spread) in [("frame", self.frame_ms), ("physics", self.physics_ms), ("submit", self.submit_ms)] {
            if let Spread { median: Some(median), p99: Some(p99), max: Some(max), .. } = spread {
                writeln!(out, "  {label:<12} {median:.2} ms median, {p99:.2} p99, {max:.2} max")?;
            }
        }
        Ok(())
    }
}
