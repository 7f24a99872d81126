//! Where one can walk, and the way from here to there.
//!
//! A [`WalkGraph`] is content, baked from the static bodies or from a tilemap. It is a grid of columns with a node for
//! each floor in a column, so it has stairs, bridges and storeys. One walker [finds a path](Navigation::find_path) over
//! it; a crowd [follows a flow field](crate::steering::Flock::field).
//!
//! [`Navigation`] has an example.

mod bake;
mod fields;
mod graph;
mod paths;
mod search;
mod stored;
mod terrain;
#[cfg(feature = "tilemaps")]
mod tiles;

pub use self::bake::WalkDef;
pub use self::fields::FlowFieldId;
pub use self::graph::WalkGraph;
pub use self::search::Search;
use crate::memory::heap::{ContentId, Kind};
use crate::memory::library::{Holdings, Library};
use crate::memory::slot_map::SlotMap;
use crate::memory::slots::id;
use crate::memory::state::state;
use crate::memory::stream::Stream;
use crate::subsystem::Subsystem;
use crate::{Capacities, Capacity, Error};

const GRAPHS: Kind = Kind { name: "walk graph", count: Capacity::WalkGraphs, bytes: Capacity::WalkGraphBytes };

id! {
    /// Names a walkable graph.
    WalkGraphId(ContentId)
}

const fn most_nodes(capacities: &Capacities) -> u32 {
    capacities.walk_graph_bytes / size_of::<graph::Node>() as u32
}

state! {
    /// A world's walkable graphs and flow fields.
    ///
    /// ```
    /// # use sim_core::{Capacities, Settings, World, memory::FixedRegion, glam::{Vec3, vec3}};
    /// # use sim_core::physics::{BodyDef, Shape};
    /// use sim_core::navigation::{Search, WalkDef};
    /// # const CAPACITIES: Capacities = Capacities::for_bodies(2).with_walk_graphs(1).with_walk_graph_bytes(60_000);
    /// # let mut region = FixedRegion::<{ CAPACITIES.region_bytes() }>::new();
    /// # let mut world = World::new(&mut region, &CAPACITIES, &Settings::default())?;
    /// world.physics.create(&BodyDef::fixed(Shape::cuboid(5.0, 0.5, 5.0)).at(vec3(0.0, -0.5, 0.0)))?;
    /// world.physics.create(&BodyDef::fixed(Shape::cuboid(0.1, 2.0, 3.0)))?;
    /// let graph = world.navigation.bake(&world.physics, &WalkDef::default())?;
    ///
    /// let mut corners = [Vec3::ZERO; 16];
    /// let [from, to] = [vec3(-4.0, 0.0, 0.0), vec3(4.0, 0.0, 0.0)];
    /// let path = world.navigation.find_path(graph, from, to, &Search::default(), &mut corners)?;
    /// assert!(path.unwrap().iter().any(|corner| corner.z.abs() > 3.0));
    /// # Ok::<(), sim_core::Error>(())
    /// ```
    pub struct Navigation<'r>(capacities: &Capacities) {
        graphs: Library<'r> = (capacities, GRAPHS),
        fields: SlotMap<'r, fields::Record> = capacities.flow_fields,
        /// For each field in turn, a byte for each node of its graph.
        directions: Stream<'r, u8> = most_nodes(capacities).saturating_mul(capacities.flow_fields),
    }
    outside {
        open_set: search::OpenSet<'r> = most_nodes(capacities),
    }
}

impl Navigation<'_> {
    /// A graph, to ask questions of.
    pub fn graph(&self, graph: WalkGraphId) -> Result<WalkGraph<'_>, Error> {
        self.graphs.heap.find(graph.0, GRAPHS).map(|slot| WalkGraph::open(self.graphs.heap.get(slot)))
    }

    /// Frees a graph that has no flow field. Like baking, this is not for rules that may be rolled back.
    pub fn remove_graph(&mut self, graph: WalkGraphId) -> Result<(), Error> {
        self.graphs.remove(graph.0, GRAPHS, "remove its flow fields")
    }
}

impl Subsystem for Navigation<'_> {
    fn holdings(&self) -> Option<Holdings<'_>> {
        Some(self.graphs.holdings(GRAPHS))
    }

    fn usage(&self, usage: &mut Capacities) {
        self.graphs.heap.report_marks(usage, GRAPHS);
        usage.flow_fields = self.fields.records.len() as u32;
    }
}
