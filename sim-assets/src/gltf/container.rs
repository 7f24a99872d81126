//! Takes a glTF file apart, into its JSON and its binary chunk.
//!
//! The `gltf` crate's reader refuses the unknown chunks that the specification says to pass over, and panics on a
//! length that is too small.

use std::collections::BTreeMap;

use gltf::json::Root;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::error::Warnings;
use crate::files::Text;

/// The members of a JSON object, still as text.
pub(crate) type Members<'a> = BTreeMap<String, &'a RawValue>;

/// Nothing of the specification that has `extras` lies deeper.
const MOST_DEPTH: u32 = 12;

pub(crate) struct Contents {
    /// The accessors, buffer views and animations, each if the `gltf` crate takes them as they are. There may be many
    /// thousands, and a tree of values for them would double the time of an import.
    pub(super) long_lists: Root,
    /// All the rest.
    pub(super) json: Map<String, Value>,
    pub(super) binary: Option<Vec<u8>>,
    pub(super) warnings: Warnings,
}

impl Contents {
    /// `members` are from `text`. Only a string can hold bytes that are no text, and names are not worth a refusal.
    pub fn of_json(mut members: Members<'_>, text: &Text<'_>) -> Result<Self, String> {
        let mut warnings = Warnings::default();
        text.fault.iter().for_each(|fault| warnings.add(format!("it is {fault}, so some letters of names are lost")));
        // Extensions are looked for only in what has been normalised.
        let has_extended_views = members.get("bufferViews").is_some_and(|it| it.get().contains("\"extensions\""));
        let long_lists = Root {
            accessors: take_if_tidy(&mut members, "accessors"),
            buffer_views: if has_extended_views { Vec::new() } else { take_if_tidy(&mut members, "bufferViews") },
            animations: take_if_tidy(&mut members, "animations"),
            ..Root::default()
        };
        members.remove("extras");
        let json = members.into_iter().map(|(key, member)| match read_value(member, MOST_DEPTH) {
            Ok(value) => Ok((key, value)),
            Err(cause) => Err(format!("not a valid glTF file: {cause} of `{key}`")),
        });
        Ok(Self { long_lists, json: json.collect::<Result<_, _>>()?, binary: None, warnings })
    }

    pub(super) fn of_glb(bytes: &[u8]) -> Result<Self, String> {
        let cut_off = || format!("the file is cut off: its {} bytes end inside a header or a chunk", bytes.len());
        let (header, mut rest) = bytes.split_first_chunk::<12>().ok_or_else(cut_off)?;
        let [_, version, stated] = bytemuck::pod_read_unaligned::<[u32; 3]>(header);
        if version != 2 {
            return Err(format!("glTF version {version} is not supported; export as 2.0"));
        }
        let (b"JSON", json) = next_chunk(&mut rest).ok_or_else(cut_off)? else {
            return Err("not a valid glTF file: its first chunk is not JSON".to_owned());
        };
        let text = Text::decode(json.ok_or_else(cut_off)?);
        // Some exporters pad it with zeroes, as they do the binary chunk.
        let json = serde_json::from_str(text.lossy.trim_end_matches('\0'));
        let mut contents = Self::of_json(json.map_err(|cause| format!("not a valid glTF file: {cause}"))?, &text)?;
        let binary = std::iter::from_fn(|| next_chunk(&mut rest)).find(|chunk| chunk.0 == b"BIN\0");
        contents.binary = binary.map(|chunk| chunk.1.map(<[u8]>::to_vec).ok_or_else(cut_off)).transpose()?;
        match stated as usize {
            stated if stated > bytes.len() && contents.binary.is_none() => return Err(cut_off()),
            stated if stated != bytes.len() => {
                contents.warnings.add(format!("its header says {stated} bytes, but it has {}", bytes.len()))
            }
            _ => {}
        }
        Ok(contents)
    }
}

/// JSON allows more than a [`Value`] can hold: any depth, any number, and half a surrogate pair. Where `extras` or a name
/// has such a thing, it is left out.
fn read_value(raw: &RawValue, depth: u32) -> serde_json::Result<Value> {
    serde_json::from_str(raw.get()).or_else(|cause| {
        let Some(depth) = depth.checked_sub(1) else { return Err(cause) };
        if let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(raw.get()) {
            return items.into_iter().map(|item| read_value(item, depth)).collect();
        }
        let members = serde_json::from_str::<Members<'_>>(raw.get()).map_err(|_| cause)?;
        let read = members.into_iter().filter(|it| it.0 != "extras").map(|(key, it)| match read_value(it, depth) {
            Err(_) if key == "name" => Ok((key, Value::Null)),
            value => Ok((key, value?)),
        });
        read.collect()
    })
}

fn take_if_tidy<T: DeserializeOwned>(members: &mut Members<'_>, key: &str) -> Vec<T> {
    let list = members.get(key).and_then(|member| serde_json::from_str(member.get()).ok());
    list.inspect(|_| _ = members.remove(key)).unwrap_or_default()
}

/// Its type, and its body if that is whole.
fn next_chunk<'a>(bytes: &mut &'a [u8]) -> Option<(&'a [u8; 4], Option<&'a [u8]>)> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (kind, rest) = rest.split_first_chunk()?;
    let (body, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize).unzip();
    *bytes = rest.unwrap_or_default();
    Some((kind, body))
}
