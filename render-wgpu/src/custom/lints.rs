//! Mistakes in a game's WGSL that the compiler would pass, or blame on a line of ours. Each is an offset and a cause.

use std::collections::HashMap;

use super::tokens;
use super::wgsl::Hook;

/// How many letters of a hook's name may be wrong, for it to count as misspelt.
const SLIPS: usize = 2;

pub fn first_fault(text: &str, hooks: &[Hook]) -> Option<(usize, String)> {
    let by_hook = |hook: &Hook| misspelt(text, hook).or_else(|| for_pixels_only(text, hook));
    unbound(text).or_else(|| hooks.iter().find_map(by_hook))
}

/// What needs a pipeline or a device of the game's own.
fn unbound(text: &str) -> Option<(usize, String)> {
    tokens::words(text).into_iter().find_map(|(at, word)| {
        let cause = match word {
            "group" if text[..at].trim_end().ends_with('@') => {
                "a shader cannot bind resources of its own: put values in `struct Parameters`"
            }
            "override" => "nothing sets an `override`: use `const`, or `struct Parameters`",
            "workgroupBarrier" | "storageBarrier" | "textureBarrier" => "a barrier is for compute shaders",
            "enable" => "WGSL's extensions cannot be enabled",
            _ => return None,
        };
        Some((at, cause.to_owned()))
    })
}

fn misspelt(text: &str, hook: &Hook) -> Option<(usize, String)> {
    let (functions, plain) = (tokens::functions(text), |name: &str| name.to_lowercase().replace('_', ""));
    let is_called = |name: &str| functions.iter().any(|it| it.2.iter().any(|word| word.1 == name));
    let is_near = |name: &str| {
        name.len() <= 2 * hook.name.len() && strsim::damerau_levenshtein(&plain(name), &plain(hook.name)) <= SLIPS
    };
    // One that ends in more is a hook that has been switched off, and one that starts otherwise is another word.
    let is_slip = |name: &str| !name.starts_with(hook.name) && plain(name).starts_with(&hook.name[..1]);
    let (name, at, _) = functions.iter().find(|it| is_near(it.0) && is_slip(it.0) && !is_called(it.0))?;
    let is_missing = functions.iter().all(|it| it.0 != hook.name);
    is_missing.then(|| (*at, format!("nothing calls `{name}`; did you mean `{}`?", hook.name)))
}

/// What WGSL allows only in a fragment shader, in a function that a vertex hook reaches.
fn for_pixels_only(text: &str, hook: &Hook) -> Option<(usize, String)> {
    let mut unvisited: HashMap<_, _> = tokens::functions(text).into_iter().map(|it| (it.0, it.2)).collect();
    let mut reached = unvisited.remove(hook.name).filter(|_| hook.is_for_vertices)?;
    while let Some((at, word)) = reached.pop() {
        let is_call = text[at + word.len()..].trim_start().starts_with('(');
        let cure = match word {
            "discard" => "",
            _ if !is_call => continue,
            "textureSample" | "textureSampleBias" => ": use `textureSampleLevel`",
            _ if ["dpdx", "dpdy", "fwidth"].contains(&word.trim_end_matches("Coarse").trim_end_matches("Fine")) => "",
            _ => {
                reached.extend(unvisited.remove(word).into_iter().flatten());
                continue;
            }
        };
        return Some((at, format!("`{word}` is for pixels, and `{}` runs for vertices{cure}", hook.name)));
    }
    None
}
