//! Lists a fabric's distance rows, and colours them so that sixteen can be solved at once.

use super::Edges;
use super::fans::Fans;
use crate::Error;
use crate::lanes::{BLOCK_LANES, Block};
use crate::memory::columns::padded;
use crate::memory::layout::{Carver, bytes_of};

const COLOURS: usize = u128::BITS as usize;
/// Greedy colouring needs under twice as many colours as any point has rows.
const MOST_TRIANGLES_AT_A_POINT: usize = COLOURS / 2;
const CROWDED: Error =
    Error::TooMany { what: "triangles at one point", of: "a cloth", most: MOST_TRIANGLES_AT_A_POINT };

#[derive(Clone, Copy)]
enum Resists {
    Bending,
    Shear,
    Stretch,
}

/// Each side of each triangle gives one row at most: along it for the first triangle there, and across it for the second. A grid has
/// fewer than two more for each triangle. Each colour leaves part of a block unused.
pub const fn most_blocks(triangles: u64) -> u64 {
    let rows = 4 * triangles;
    rows / BLOCK_LANES as u64 + if rows < 2 * COLOURS as u64 { rows } else { 2 * COLOURS as u64 }
}

pub const fn spare_bytes(points: u64) -> u64 {
    bytes_of::<u128>(points)
}

/// Returns how many blocks each kind has.
pub fn build(
    fans: &Fans<'_>,
    grid: Option<[u32; 2]>,
    kept: &mut Carver<'_>,
    spare: &mut Carver<'_>,
) -> Result<[u32; 3], Error> {
    if (0..fans.points.len() as u32).any(|point| fans.around(point).len() > MOST_TRIANGLES_AT_A_POINT) {
        return Err(CROWDED);
    }
    let (taken, mut blocks) = (spare.slice::<u128>(fans.points.len()), [0; 3]);
    for kind in [Resists::Bending, Resists::Shear, Resists::Stretch] {
        let mut colour_each = |visit: &mut dyn FnMut([u32; 2], usize)| {
            taken.fill(0);
            let mut paint = |ends: [u32; 2]| {
                let colour = (taken[ends[0] as usize] | taken[ends[1] as usize]).trailing_ones();
                ends.iter().for_each(|&end| taken[end as usize] |= 1_u128.unbounded_shl(colour));
                visit(ends, colour as usize);
            };
            match grid {
                Some(size) => of_grid(size, kind, &mut paint),
                None => of_mesh(fans, kind, &mut paint),
            }
        };
        let mut counts = [0; COLOURS + 1];
        colour_each(&mut |_, colour| counts[colour] += 1);
        if counts[COLOURS] > 0 {
            return Err(CROWDED);
        }
        let mut total = 0;
        let mut places = counts.map(|count| (total, total += padded(count)).0);
        let edges = kept.slice::<Edges>(total / BLOCK_LANES);
        edges.fill(Edges { ends: [[padded(fans.points.len()) as u32; _]; 2], squared_length: Block([1.0; _]) });
        colour_each(&mut |[a, b], colour| {
            let (block, lane) = (&mut edges[places[colour] / BLOCK_LANES], places[colour] % BLOCK_LANES);
            (block.ends[0][lane], block.ends[1][lane], block.squared_length.0[lane]) =
                (a, b, fans.between(a, b).length_squared());
            places[colour] += 1;
        });
        blocks[kind as usize] = edges.len() as u32;
    }
    Ok(blocks)
}

fn of_grid([columns, rows]: [u32; 2], kind: Resists, visit: &mut dyn FnMut([u32; 2])) {
    // The two ends of a row, from the corner of its bounds.
    let stencils = match kind {
        Resists::Bending => [[[0, 0], [2, 0]], [[0, 0], [0, 2]]],
        Resists::Shear => [[[0, 0], [1, 1]], [[1, 0], [0, 1]]],
        Resists::Stretch => [[[0, 0], [1, 0]], [[0, 0], [0, 1]]],
    };
    for [a, b] in stencils {
        for y in 0..rows - a[1].max(b[1]) {
            (0..columns - a[0].max(b[0]))
                .for_each(|x| visit([a, b].map(|[along, down]| (y + down) * columns + x + along)));
        }
    }
}

/// A triangle's own sides resist shear.
fn of_mesh(fans: &Fans<'_>, kind: Resists, visit: &mut dyn FnMut([u32; 2])) {
    for point in 0..fans.points.len() as u32 {
        let sides = fans.around(point).flat_map(|[b, c]| [(b, c), (c, b)]).filter(|it| it.0 > point);
        for (place, (end, opposite)) in sides.clone().enumerate() {
            match (kind, sides.clone().take(place).find(|it| it.0 == end)) {
                (Resists::Stretch, None) => visit([point, end]),
                (Resists::Bending, Some((_, first))) if fans.between(first, opposite).length_squared() > 1e-8 => {
                    visit([first, opposite])
                }
                _ => {}
            }
        }
    }
}
