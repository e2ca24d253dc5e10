//! Getting the official Godot, from a server on loopback.

use std::io::{BufRead, BufReader, Cursor, Write};
use std::net::TcpListener;

use sha2::{Digest, Sha512};
use xtask::godot::official::{Build, VERSION};

/// Serves `files` from a version's folder, and gives the address of the releases.
fn serve(files: Vec<(String, Vec<u8>)>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten().take(2) {
            let request: Vec<_> =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            let file = files.iter().find(|(name, _)| request[0].starts_with(&format!("GET /{VERSION}/{name} ")));
            let (status, body) = file.map_or(("404 Not Found", &[][..]), |(_, body)| ("200 OK", body));
            write!(stream, "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len()).unwrap();
            stream.write_all(body).unwrap();
        }
    });
    address
}

fn zipped(name: &str, text: &str) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(text.as_bytes()).unwrap();
    zip.finish().unwrap().into_inner()
}

fn sums(name: &str, bytes: &[u8]) -> (String, Vec<u8>) {
    let sum: String = Sha512::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect();
    ("SHA512-SUMS.txt".into(), format!("{}  mono_{name}\r\n{sum}  {name}\r\n", "0".repeat(128)).into())
}

#[test]
fn each_systems_build_is_checked_and_unpacked() {
    for (os, arch) in [("linux", "x86_64"), ("linux", "aarch64"), ("windows", "x86_64"), ("macos", "aarch64")] {
        let (build, cache) = (Build::for_system(os, arch).unwrap(), tempfile::tempdir().unwrap());
        let archive = zipped(&build.program, "#!/bin/sh\necho 4.6.3\n");
        let releases = serve(vec![sums(&build.archive, &archive), (build.archive.clone(), archive)]);
        let program = build.download(&releases, &cache.path().join("godot")).unwrap();
        assert!(std::fs::read_to_string(&program).unwrap().contains("4.6.3"));
        assert!(cfg!(windows) || which::which(program).is_ok(), "it is not executable");
    }
    assert!(Build::for_system("plan9", "mips").is_err());
}

#[test]
fn a_bad_download_is_refused_and_leaves_nothing() {
    let build = Build::for_system("linux", "x86_64").unwrap();
    let (good, wrong_file) = (zipped(&build.program, "good"), zipped("readme", ""));
    let archive = |bytes: &[u8]| (build.archive.clone(), bytes.to_vec());
    let cases = [
        (
            vec![sums(&build.archive, &good), archive(&zipped(&build.program, "altered"))],
            "does not match its published SHA-512",
        ),
        (vec![sums("another.zip", &good), archive(&good)], "has no line for"),
        (vec![archive(&good)], "SHA512-SUMS.txt"),
        (vec![sums(&build.archive, &good)], "404"),
        (vec![sums(&build.archive, b"no zip"), archive(b"no zip")], "cannot unpack"),
        (vec![sums(&build.archive, &wrong_file), archive(&wrong_file)], "does not hold"),
    ];
    for (files, words) in cases {
        let cache = tempfile::tempdir().unwrap();
        let error = format!("{:#}", build.download(&serve(files), &cache.path().join("godot")).unwrap_err());
        assert!(error.contains(words), "{error}");
        assert_eq!(std::fs::read_dir(cache.path()).unwrap().count(), 0);
    }
}
