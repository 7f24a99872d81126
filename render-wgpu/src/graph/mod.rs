//! A small frame graph. Passes say what they read and write; compiling it drops those whose work nobody reads, puts
//! the others in order, and lets targets whose lives do not overlap share a texture.

mod plan;
mod steps;

use std::fmt::Write;

pub use self::plan::plan;
pub use self::steps::Steps;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resource(usize);

/// What a texture must be like. Two targets that agree in all of this may share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub size: [u32; 2],
    pub format: wgpu::TextureFormat,
    pub samples: u32,
    pub layers: u32,
}

pub struct Node<Job> {
    pub name: String,
    pub job: Job,
    pub reads: Vec<Resource>,
    pub writes: Vec<Resource>,
}

/// Each resource is written by one pass.
pub struct Graph<Job> {
    /// With no target if it is not the graph's to make.
    resources: Vec<(String, Option<Target>)>,
    nodes: Vec<Node<Job>>,
}

pub struct Schedule<Job> {
    /// In the order in which they run.
    pub nodes: Vec<Node<Job>>,
    pub textures: Vec<Target>,
    /// Each resource's name, and its index among the textures.
    resources: Vec<(String, Option<usize>)>,
}

impl<Job> Graph<Job> {
    pub fn new() -> Self {
        Self { resources: Vec::new(), nodes: Vec::new() }
    }

    pub fn resource(&mut self, name: &str, target: Option<Target>) -> Resource {
        self.resources.push((name.to_owned(), target));
        Resource(self.resources.len() - 1)
    }

    pub fn pass(&mut self, name: &str, job: Job, reads: &[Resource], writes: &[Resource]) {
        self.nodes.push(Node { name: name.to_owned(), job, reads: reads.to_vec(), writes: writes.to_vec() });
    }

    /// Panics if the passes that `output` needs cannot be put in order.
    pub fn compile(mut self, output: Resource) -> Schedule<Job> {
        let (mut wanted, mut waiting) = (vec![output], Vec::new());
        while let Some(resource) = wanted.pop() {
            waiting.extend(
                self.nodes
                    .extract_if(.., |node| node.writes.contains(&resource))
                    .inspect(|node| wanted.extend(&node.reads)),
            );
        }
        let mut nodes: Vec<Node<Job>> = Vec::new();
        while !waiting.is_empty() {
            let is_written = |resource| nodes.iter().any(|node| node.writes.contains(resource));
            let ready = waiting.iter().rposition(|node| node.reads.iter().all(is_written));
            nodes.push(waiting.remove(ready.expect("the graph has a cycle, or reads what is never written")));
        }

        // Each texture, and the last pass that needs what it now holds.
        let (mut textures, mut places) = (Vec::<(Target, usize)>::new(), vec![None; self.resources.len()]);
        for (now, resource) in
            nodes.iter().enumerate().flat_map(|(at, node)| node.writes.iter().map(move |it| (at, it)))
        {
            let Some(target) = self.resources[resource.0].1 else { continue };
            let place =
                textures.iter().position(|&(other, until)| other == target && until < now).unwrap_or(textures.len());
            textures.resize(textures.len().max(place + 1), (target, 0));
            textures[place].1 = nodes.iter().rposition(|node| node.reads.contains(resource)).unwrap_or(now);
            places[resource.0] = Some(place);
        }
        let resources = self.resources.into_iter().map(|resource| resource.0).zip(places).collect();
        Schedule { nodes, textures: textures.into_iter().map(|texture| texture.0).collect(), resources }
    }
}

impl<Job> Schedule<Job> {
    pub fn texture_of(&self, resource: Resource) -> Option<usize> {
        self.resources[resource.0].1
    }

    /// For Graphviz: passes are numbered boxes, and each target names its texture.
    pub fn dot(&self) -> String {
        let mut dot = String::from("digraph frame {\n");
        for (at, node) in self.nodes.iter().enumerate() {
            _ = writeln!(dot, "    pass{at} [shape=box, label=\"{}. {}\"];", at + 1, node.name);
            node.reads.iter().for_each(|read| _ = writeln!(dot, "    resource{} -> pass{at};", read.0));
            for &Resource(index) in &node.writes {
                let (name, place) = &self.resources[index];
                let detail = place.map_or(String::new(), |place| {
                    let Target { size: [width, height], format, samples, layers } = self.textures[place];
                    format!("\\ntexture {place}: {width}x{height}x{layers} {format:?}, {samples}x")
                });
                _ = writeln!(dot, "    resource{index} [label=\"{name}{detail}\"];\n    pass{at} -> resource{index};");
            }
        }
        dot + "}\n"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SMALL: Target = Target { size: [8, 8], format: wgpu::TextureFormat::R8Unorm, samples: 1, layers: 1 };

    #[test]
    fn passes_follow_what_they_read_and_share_textures_that_are_done_with() {
        let mut graph = Graph::new();
        let [a, b, c, unread] = ["a", "b", "c", "unread"].map(|name| graph.resource(name, Some(SMALL)));
        let (d, output) = (graph.resource("d", Some(Target { samples: 4, ..SMALL })), graph.resource("output", None));
        graph.pass("last", 5, &[d], &[output]);
        graph.pass("third", 3, &[b], &[c]);
        graph.pass("idle", 0, &[a], &[unread]);
        graph.pass("first", 1, &[], &[a]);
        graph.pass("fourth", 4, &[c], &[d]);
        graph.pass("second", 2, &[a], &[b]);
        let schedule = graph.compile(output);
        assert!(schedule.nodes.iter().map(|node| node.job).eq(1..=5));
        let textures = [a, b, c, d, unread, output].map(|resource| schedule.texture_of(resource));
        assert_eq!(textures, [Some(0), Some(1), Some(0), Some(2), None, None]);
        assert!(schedule.dot().contains("label=\"3. third\"") && !schedule.dot().contains("idle"));
    }

    #[test]
    #[should_panic = "cycle"]
    fn a_cycle_is_refused() {
        let mut graph = Graph::new();
        let [a, b] = ["a", "b"].map(|name| graph.resource(name, None));
        graph.pass("one", (), &[a], &[b]);
        graph.pass("other", (), &[b], &[a]);
        graph.compile(a);
    }
}
