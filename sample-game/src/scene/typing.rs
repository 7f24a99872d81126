//! What people do to a save that they edit by hand.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// Reads `"12"` as 12, and `"true"` as true. Only the level's name and hash are text. `text` is what was parsed.
pub fn unquote<'a>(table: &mut DeTable<'a>, text: &'a str) {
    let others = table.iter_mut().filter(|(key, _)| !["name", "hash"].contains(&key.get_ref().as_ref()));
    others.for_each(|(_, value)| unquote_value(value, text));
}

/// It goes no deeper than the parser did, which has a limit.
fn unquote_value<'a>(value: &mut Spanned<DeValue<'a>>, text: &'a str) {
    let span = value.span();
    match value.get_mut() {
        DeValue::Table(table) => unquote(table, text),
        DeValue::Array(values) => values.iter_mut().for_each(|value| unquote_value(value, text)),
        quoted @ DeValue::String(_) => {
            if let Ok(bare) = DeValue::parse(text[span].trim_matches(['"', '\'', ' '])) {
                *quoted = bare.into_inner();
            }
        }
        _ => {}
    }
}

/// What a line that TOML refuses has picked up from a web page or an editor, which the parser does not name.
pub fn stray_in(line: &str) -> Option<&'static str> {
    let code = line.split('#').next().unwrap_or(line);
    if code.starts_with("```") {
        Some("a Markdown fence is not TOML, so delete the line")
    } else if line.contains('\r') {
        Some("TOML allows no carriage return by itself, so end the lines with LF or CRLF")
    } else if code.contains(|it: char| it.is_whitespace() && !it.is_ascii()) {
        Some("TOML allows no no-break or other special space, so type a plain one")
    } else if code.contains(['“', '”', '‘', '’', '–', '−']) {
        Some("TOML allows no curly quotes or dashes, so type plain ones")
    } else {
        None
    }
}
