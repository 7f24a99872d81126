//! Gives the shared library the name that programs look for when they start. rustc gives it none.

use std::env;

fn main() {
    let abi = concat!(env!("CARGO_PKG_VERSION_MAJOR"), ".", env!("CARGO_PKG_VERSION_MINOR"));
    if env::var("CARGO_CFG_TARGET_VENDOR").is_ok_and(|it| it == "apple") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-install_name,@rpath/libevenframe.{abi}.dylib");
    } else if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|it| it == "linux") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libevenframe.so.{abi}");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
