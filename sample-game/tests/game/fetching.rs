//! `fetch-assets`, against a server on the loopback address.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};

use sample_game::packs::{Pack, Packs, Pin, Supply, fetch, pinned};

use crate::command::*;

/// Its SHA-256 is the first example of FIPS 180.
const CONTENT: &str = "abc";
const SHA256: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

/// Returns its address, and the paths that it is asked for. Each one's last part says how to answer.
fn serve() -> (String, Receiver<String>) {
    let (listener, (asked, paths)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map_while(Result::ok) {
            let request = BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
            let path = Vec::from_iter(request).concat().split(' ').nth(1).unwrap_or_default().to_owned();
            let (status, length, body) = match path.rsplit('/').next().unwrap() {
                "good" => ("200 OK", 3, CONTENT),
                "wrong" => ("200 OK", 3, "abd"),
                "long" => ("200 OK", 6, "abcdef"),
                "cut" => ("200 OK", 3, "ab"),
                "moved" => ("302 Found\r\nLocation: /good", 0, ""),
                "misled" => ("301 Moved\r\nLocation: /wrong", 0, ""),
                "loop" => ("302 Found\r\nLocation: /loop", 0, ""),
                _ => ("404 Not Found", 3, CONTENT),
            };
            _ = asked.send(path);
            _ = write!(stream, "HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{body}");
        }
    });
    (format!("http://{address}"), paths)
}

fn pack(name: &str, server: &str, files: &[&str]) -> Pack {
    let pin = |name: &&str| Pin { name: name.to_string(), bytes: 3, sha256: SHA256.to_owned(), url: None };
    let (base, author) = (format!("{server}/"), format!("the maker of {name}"));
    Pack { name: name.to_owned(), base, author, files: files.iter().map(pin).collect(), ..Pack::default() }
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut all = Vec::from_iter(entries.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }));
    all.sort();
    all
}

#[test]
fn a_wrong_hash_a_cut_connection_a_bad_redirect_and_a_404_leave_no_file_and_stop_no_other() {
    let ((server, _), folder) = (serve(), Folder::new());
    let bad = ["wrong", "long", "cut", "misled", "loop", "gone"].map(|file| pack("bad", &server, &[file]));
    let fault = fetch(
        &[&bad[..], &[pack("fine", &server, &["good", "moved"])]].concat(),
        &Supply::Pinned,
        &Packs::new(Some(&folder.file(""))),
        None,
    );
    let message = fault.unwrap_err().to_string();
    let causes = [
        "only 1 of 7 packs",
        "SHA-256",
        "more than its 3 bytes",
        "cut off after 2 of 3",
        "SHA-256",
        "redirects",
        "404",
    ];
    assert!(
        message.lines().count() == 7 && message.lines().zip(causes).all(|(line, it)| line.contains(it)),
        "{message}"
    );
    assert_eq!(files(&folder.file("")), ["ATTRIBUTION.md", "fine/good", "fine/moved"].map(|it| folder.file(it)));
    assert_eq!(folder.read("fine/moved"), CONTENT);
    assert!(
        folder.read("ATTRIBUTION.md").contains("the maker of fine") && !folder.read("ATTRIBUTION.md").contains("bad")
    );
}

#[test]
fn it_keeps_what_is_right_and_fetches_again_what_is_not() {
    let ((server, asked), folder) = (serve(), Folder::new());
    let (list, packs) =
        ([pack("a", "unused", &["good"]), pack("b", "unused", &["good"])], Packs::new(Some(&folder.file(""))));
    let run = || {
        fetch(&list, &Supply::Mirror(server.clone()), &packs, None).map(|_| Vec::from_iter(asked.try_iter())).unwrap()
    };
    assert_eq!(run(), ["/a/good", "/b/good"]);
    assert!(run().is_empty());
    folder.write("b/good", "abd");
    assert_eq!((run(), folder.read("b/good")), (vec!["/b/good".to_owned()], CONTENT.to_owned()));
}

#[test]
fn someone_elses_attribution_is_left_alone() {
    let folder = Folder::new();
    folder.write("ATTRIBUTION.md", "# Attribution\n\nMy own.");
    folder.refuses("fetch-assets --assets . --from .", 1, "ATTRIBUTION.md: it is not a list of the packs' credits");
    assert_eq!(folder.read("ATTRIBUTION.md"), "# Attribution\n\nMy own.");
}

#[test]
fn the_command_fails_with_the_cause_and_gives_up_soon_on_a_server_that_does_not_answer() {
    let ((server, _), folder) = (serve(), Folder::new());
    folder.refuses(
        &format!("fetch-assets --assets it --mirror {server}"),
        1,
        "kaykit-adventurers/Knight.glb: cannot get",
    );
    folder.refuses("fetch-assets --assets it --from nowhere", 1, "nowhere: there is no such folder");
    // It hangs up on each greeting, which also shows that there is TLS to greet with.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, (greeted, greetings)) = (listener.local_addr().unwrap(), channel());
    std::thread::spawn(move || {
        listener.incoming().try_for_each(|it| greeted.send(BufReader::new(it.unwrap()).fill_buf().unwrap()[0]))
    });
    folder.refuses(&format!("fetch-assets --assets it --mirror https://{address}"), 1, "only 0 of 8 packs");
    assert_eq!((Vec::from_iter(greetings.iter().take(3)), greetings.try_recv().ok()), (vec![0x16; 3], None));
    assert!(files(&folder.file("it")).is_empty());
}

#[test]
fn every_pack_is_pinned_to_a_commit_is_cooked_and_is_credited() {
    let credits = include_str!("../../../ATTRIBUTION.md");
    for pack in pinned() {
        assert!(credits.contains(&format!("`{}`", pack.name)) && credits.contains(&pack.author), "{}", pack.name);
        assert!(
            pack.files
                .iter()
                .all(|pin| pack.url(pin).starts_with("https://") && pack.url(pin).split('/').any(|it| it.len() == 40))
        );
    }
    let Some(folder) = cooked_packs() else { return };
    let written = std::fs::read_to_string(folder.join("ATTRIBUTION.md")).unwrap();
    assert!(pinned().iter().all(|pack| written.contains(&pack.licence) && written.contains(&pack.source)));
    for file in
        ["kaykit-adventurers/Knight.glb", "junkala-music/level_1.ogg", "kenney-tiny-dungeon/Tiled/sampleMap.tmx"]
    {
        assert!(sim_assets::Asset::load(&folder.join(format!("cooked/{file}.cooked"))).is_ok());
    }
}
