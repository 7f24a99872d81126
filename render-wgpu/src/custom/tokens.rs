//! Just enough reading of WGSL to join a game's source to ours.

use std::collections::HashSet;

/// Goes before each of our names that is no part of the interface, so that a game may use the name for itself.
pub const PRIVATE: &str = "evenframe_";

/// With its offset.
pub type Word<'a> = (usize, &'a str);

/// Each identifier, keyword, number and brace outside the comments.
pub fn words(text: &str) -> Vec<Word<'_>> {
    let (mut words, mut at, mut open_comments) = (Vec::new(), 0, 0_u32);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let word_bytes = || rest.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(rest.len());
        at += if rest.starts_with("/*") {
            open_comments += 1;
            2
        } else if open_comments > 0 && rest.starts_with("*/") {
            open_comments -= 1;
            2
        } else if open_comments == 0 && rest.starts_with("//") {
            rest.find('\n').unwrap_or(rest.len())
        } else if open_comments == 0 && word_bytes() > 0 {
            words.push((at, &rest[..word_bytes()]));
            word_bytes()
        } else {
            words.extend((open_comments == 0 && matches!(first, '{' | '}')).then(|| (at, &rest[..1])));
            first.len_utf8()
        };
    }
    words
}

/// The offset of the name in a declaration such as `fn name`.
pub fn declaration(text: &str, keyword: &str, name: &str) -> Option<usize> {
    words(text).windows(2).find(|pair| (pair[0].1, pair[1].1) == (keyword, name)).map(|pair| pair[1].0)
}

/// Each function's name, with its offset and the words of its body.
pub fn functions(text: &str) -> Vec<(&str, usize, Vec<Word<'_>>)> {
    let words = words(text);
    let named = words.split(|word| word.1 == "fn").skip(1).filter_map(<[_]>::split_first);
    let with_body = |(&(at, name), rest): (&(usize, _), &[(usize, _)])| {
        let mut depth = 0_u32;
        let is_open = |word: &(usize, &str)| {
            depth = (depth + u32::from(word.1 == "{")).saturating_sub((word.1 == "}").into());
            depth > 0
        };
        (name, at, rest.iter().copied().skip_while(|word: &(usize, &str)| word.1 != "{").take_while(is_open).collect())
    };
    named.map(with_body).collect()
}

/// A name that `theirs` declares for the whole module, with its offset, which would take the place of a built-in that `ours` calls.
pub fn shadowed_built_in<'a>(theirs: &'a str, ours: &str, public: &[&str]) -> Option<(usize, &'a str)> {
    let is_call =
        |&(at, word): &(usize, &str)| ours[at + word.len()..].starts_with(['(', '<']) && !ours[..at].ends_with('@');
    let called: HashSet<_> = words(ours).into_iter().filter(is_call).map(|word| word.1).collect();
    let (mut depth, mut is_name) = (0_u32, false);
    words(theirs).into_iter().find(|&(_, word)| {
        let is_keyword = ["fn", "struct", "alias", "const", "override", "var", "private"].contains(&word);
        depth = (depth + u32::from(word == "{")).saturating_sub((word == "}").into());
        std::mem::replace(&mut is_name, is_keyword && depth == 0)
            && !is_keyword
            && called.contains(word)
            && !public.contains(&word)
    })
}

/// Renames what our source declares at the start of a line, unless it is `public`.
pub fn hide_names(ours: &str, public: &[&str]) -> String {
    let declared = ours.lines().filter(|line| !line.starts_with(' ')).filter_map(|line| {
        let is_keyword = |word: &&str| ["fn", "struct", "alias", "const", "var", "uniform", "storage"].contains(word);
        words(line).into_iter().map(|word| word.1).skip_while(|it| !is_keyword(it)).find(|it| !is_keyword(it))
    });
    let private: HashSet<_> = declared.filter(|name| !public.contains(name)).collect();
    let (mut hidden, mut copied) = (String::new(), 0);
    for (at, _) in words(ours).into_iter().filter(|word| private.contains(word.1)) {
        hidden.extend([&ours[copied..at], PRIVATE]);
        copied = at;
    }
    hidden + &ours[copied..]
}
