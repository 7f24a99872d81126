//! `fetch-assets` on other people's networks: through a proxy, and with a certificate that only their system trusts.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

use crate::command::*;

/// Only these servers give it, so it shows that one was reached.
const STATUS: &str = "418";

fn listen(serve: impl Fn(TcpStream) -> std::io::Result<()> + Send + 'static) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || listener.incoming().map_while(Result::ok).for_each(|stream| _ = serve(stream)));
    address
}

fn answer(mut stream: impl Read + Write) -> std::io::Result<()> {
    BufReader::new(&mut stream).lines().map_while(Result::ok).find(String::is_empty);
    write!(stream, "HTTP/1.1 {STATUS} No\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")
        .and_then(|()| stream.flush())
}

fn is_reached(folder: &Folder, mirror: &str, (name, value): (&str, &str)) -> bool {
    let mut command = folder.game(&format!("fetch-assets --mirror {mirror}"));
    let output = command.env_remove("NO_PROXY").env_remove("no_proxy").env(name, value).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    String::from_utf8_lossy(&output.stderr).contains(&format!("status: {STATUS}"))
}

#[test]
fn it_goes_through_the_socks_proxy_that_the_environment_names() {
    // RFC 1928, with no authentication. It answers in the server's place.
    let proxy = listen(|mut stream| {
        for reply in [&[5, 0][..], &[5, 0, 0, 1, 127, 0, 0, 1, 0, 0]] {
            _ = stream.read(&mut [0; 64])?;
            stream.write_all(reply)?;
        }
        answer(stream)
    });
    let mirror = format!("http://{}", listen(|_| Ok(())));
    assert!(is_reached(&Folder::new(), &mirror, ("ALL_PROXY", &format!("socks5://{proxy}"))));
}

#[test]
#[allow(deprecated, reason = "it is the provider that the game has")]
fn it_trusts_the_systems_certificates_and_no_others() {
    let folder = Folder::new();
    for name in ["own", "other"] {
        let request = format!(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN={name} -keyout {name}.key \
             -out {name}.pem -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE"
        );
        let Ok(made) = folder.command("openssl").args(request.split(' ')).output() else {
            return tests::skip("openssl");
        };
        assert!(made.status.success(), "{made:?}");
    }
    let chain = vec![CertificateDer::from_pem_file(folder.file("own.pem")).unwrap()];
    let key = PrivateKeyDer::from_pem_file(folder.file("own.key")).unwrap();
    let config = rustls::ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
    let config = config.with_safe_default_protocol_versions().unwrap();
    let config = Arc::new(config.with_no_client_auth().with_single_cert(chain, key).unwrap());
    let server = listen(move |stream| {
        answer(rustls::StreamOwned::new(rustls::ServerConnection::new(config.clone()).unwrap(), stream))
    });
    let trusting = |file| is_reached(&folder, &format!("https://{server}"), ("SSL_CERT_FILE", file));
    assert_eq!(["own.pem", "other.pem"].map(trusting), [true, false]);
}
