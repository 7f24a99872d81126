//! Serves a folder to this machine alone. WebGPU needs a secure page, and one from localhost counts as that.

use std::fs::File;
use std::net::Ipv4Addr;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use percent_encoding::percent_decode_str;
use tiny_http::{Header, Response, ResponseBox, Server};

/// A browser keeps saves by the address, so the port had better be the same each time.
const USUAL_PORT: u16 = 8000;

/// Until the process is ended.
pub fn serve(folder: &Path, port: Option<u16>) -> Result<()> {
    ensure!(folder.join("index.html").is_file(), "{} has no index.html", folder.display());
    let listen = |port| Server::http((Ipv4Addr::LOCALHOST, port)).map_err(|it| anyhow!("cannot use port {port}: {it}"));
    let server = port.map_or_else(|| listen(USUAL_PORT).or_else(|_| listen(0)), listen)?;
    println!("Open http://localhost:{}/", server.server_addr().to_ip().context("the server has no port")?.port());
    for request in server.incoming_requests() {
        let response = answer(folder, request.url()).with_header(header("Cache-Control", "no-cache"));
        // A browser that has stopped reading must not hold up the others.
        std::thread::spawn(|| request.respond(response));
    }
    Ok(())
}

fn answer(folder: &Path, url: &str) -> ResponseBox {
    let missing = || Response::from_string("There is no such file.").with_status_code(404).boxed();
    let (address, query) = url.split_at(url.find('?').unwrap_or(url.len()));
    let Some(path) = locate(folder, address) else { return missing() };
    if path.is_dir() && !address.ends_with('/') {
        // The page's own links are relative to its folder.
        let name = address.rsplit('/').next().unwrap_or_default();
        let location = Header::from_bytes("Location", format!("./{name}/{query}"));
        return location.map_or_else(|_| missing(), |it| Response::empty(302).with_header(it).boxed());
    }
    let path = if path.is_dir() { path.join("index.html") } else { path };
    let kind = match path.extension().and_then(|it| it.to_str()) {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css",
        Some("js") => "text/javascript",
        Some("json") => "application/json",
        Some("wasm") => "application/wasm",
        _ => "application/octet-stream",
    };
    File::open(path)
        .map_or_else(|_| missing(), |it| Response::from_file(it).with_header(header("Content-Type", kind)).boxed())
}

/// Never outside the folder.
fn locate(folder: &Path, address: &str) -> Option<PathBuf> {
    let decoded = percent_decode_str(address).decode_utf8().ok()?;
    let inner = Path::new(decoded.strip_prefix('/')?);
    inner.components().all(|it| matches!(it, Component::Normal(_))).then(|| folder.join(inner))
}

fn header(name: &str, value: &str) -> Header {
    Header::from_bytes(name, value).expect("ours are ASCII")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_in_the_folder_is_served() {
        let status = |url| answer("page".as_ref(), url).status_code().0;
        assert_eq!(["/", "/?seed=1", "/st%61rt.js", "/none.js"].map(status), [200, 200, 200, 404]);
        let absolute = concat!("/", env!("CARGO_MANIFEST_DIR"), "/Cargo.toml");
        assert_eq!(["/../Cargo.toml", "/%2e%2e%2fCargo.toml", absolute, "/%ff", ""].map(status), [404; 5]);
        assert_eq!(answer(".".as_ref(), "/page?seed=1").status_code().0, 302);
    }
}
