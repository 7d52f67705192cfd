//! Downloads and checks, against a hub on the loopback address.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant, UNIX_EPOCH};

use super::download::all;
use super::*;

/// The checksum is that of `abc`.
const FILE: [Pinned; 1] = [Pinned {
    name: "model",
    bytes: 3,
    sha256: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
}];

fn reply(status: u16, header: &str, body: &str) -> String {
    format!("HTTP/1.1 {status} \r\nconnection: close\r\n{header}\r\n\r\n{body}")
}

/// A hub that gives each reply once. Also returns the lines of each request.
fn serve(replies: Vec<String>) -> (Hub, Receiver<Vec<String>>) {
    let (listener, (asked, requests)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for reply in replies {
            let (mut socket, _) = listener.accept().unwrap();
            let head = BufReader::new(&socket).lines().map_while(Result::ok);
            let _ = asked.send(head.take_while(|line| !line.is_empty()).collect());
            let _ = socket.write_all(reply.as_bytes());
        }
    });
    (Hub::new(&address, ""), requests)
}

/// Each reply is a status, the length that it claims, and a body.
fn hub(replies: &[(u16, usize, &str)]) -> (Hub, Receiver<Vec<String>>) {
    let claim = |&(status, length, body)| reply(status, &format!("content-length: {length}"), body);
    serve(replies.iter().map(claim).collect())
}

fn range(request: Vec<String>) -> String {
    request.iter().filter_map(|line| line.strip_prefix("range: ")).collect()
}

async fn fetch(hub: &Hub, folder: &Path) -> Result<(), FetchError> {
    all(hub, "main", &FILE, folder, |_, _| {}).await
}

fn write_dated(path: &Path, text: &str, second: u64) {
    let mut file = std::fs::File::create(path).unwrap();
    file.write_all(text.as_bytes()).unwrap();
    file.set_modified(UNIX_EPOCH + Duration::from_secs(second)).unwrap();
}

#[tokio::test]
async fn a_download_recovers_or_says_why_not() {
    type Case = (&'static str, &'static [(u16, usize, &'static str)], &'static str, &'static str);
    // What was left on disk, the hub's replies, the requests asked for, and the outcome.
    let cases: [Case; 8] = [
        ("", &[(200, 3, "abc")], "", "abc"),
        ("", &[(200, 3, "a"), (503, 0, ""), (206, 2, "bc")], " bytes=1- bytes=1-", "abc"),
        ("ab", &[(200, 3, "abc")], "bytes=2-", "abc"),
        ("xy", &[(206, 1, "c"), (200, 3, "abc")], "bytes=2- ", "abc"),
        ("", &[(200, 3, "abd")], "", "checksum"),
        ("", &[(200, 9, "abcdefghi")], "", "checksum"),
        ("", &[(404, 0, "")], "", "answered 404"),
        ("", &[(200, 3, ""); 3], "  ", "check the connection"),
    ];
    for (left, replies, asked, wanted) in cases {
        let (folder, (source, requests)) = (tempfile::tempdir().unwrap(), hub(replies));
        let (folder, mut progress) = (folder.path(), (0, 0));
        std::fs::write(FILE[0].partial(folder), left).unwrap();
        let outcome =
            all(&source, "main", &FILE, folder, |done, total| progress = (done, total)).await;

        assert_eq!(
            requests.try_iter().map(range).collect::<Vec<_>>().join(" "),
            asked,
            "{replies:?}"
        );
        let kept = std::fs::read_to_string(folder.join("model")).ok();
        match outcome {
            Ok(()) => assert_eq!((kept.as_deref(), progress), (Some(wanted), (3, 3))),
            Err(error) => {
                assert!(kept.is_none() && error.to_string().contains(wanted), "{error}")
            }
        }
    }
}

#[tokio::test]
async fn two_fetches_at_once_download_once() {
    let (folder, (source, requests)) = (tempfile::tempdir().unwrap(), hub(&[(200, 3, "abc"); 2]));
    let fetch = || fetch(&source, folder.path());
    tokio::try_join!(fetch(), fetch()).unwrap();
    assert_eq!(requests.try_iter().count(), 1);
}

#[tokio::test]
async fn damage_of_the_right_size_is_found_and_repaired() {
    let (folder, (source, requests)) = (tempfile::tempdir().unwrap(), hub(&[(200, 3, "abc"); 3]));
    let (folder, path) = (folder.path(), folder.path().join("model"));
    assert!(matches!(FILE[0].check(folder), Err(CheckError::Missing { .. })));
    fetch(&source, folder).await.unwrap();

    write_dated(&path, "abd", 1);
    assert!(matches!(FILE[0].check(folder), Err(CheckError::Damaged { .. })));
    fetch(&source, folder).await.unwrap();
    fetch(&source, folder).await.unwrap();
    assert_eq!((std::fs::read(&path).unwrap(), requests.try_iter().count()), (b"abc".into(), 2));
}

#[test]
fn a_file_is_read_again_only_when_its_stamp_changes() {
    let home = tempfile::tempdir().unwrap();
    let (first, moved) = (home.path().join("first"), home.path().join("moved"));
    std::fs::create_dir(&first).unwrap();
    write_dated(&first.join("model"), "abc", 1);
    FILE[0].check(&first).unwrap();

    // Under another name, only the record on disk is known.
    std::fs::rename(&first, &moved).unwrap();
    write_dated(&moved.join("model"), "xyz", 1);
    FILE[0].check(&moved).unwrap();
    write_dated(&moved.join("model"), "xyz", 2);
    assert!(matches!(FILE[0].check(&moved), Err(CheckError::Damaged { .. })));
}

#[tokio::test]
async fn a_rate_limit_is_waited_out_or_explained() {
    let limited = |header| reply(429, header, "");
    let folder = tempfile::tempdir().unwrap();
    let (source, _) = serve(vec![limited("retry-after: 3600")]);
    let error = fetch(&source, folder.path()).await.unwrap_err().to_string();
    assert!(error.contains("3600 s") && error.contains("HF_TOKEN"), "{error}");

    let (source, _) = serve(vec![
        limited("ratelimit: \"resolvers\";r=0;t=1"),
        reply(200, "content-length: 3", "abc"),
    ]);
    let start = Instant::now();
    fetch(&source, folder.path()).await.unwrap();
    assert!(start.elapsed() >= Duration::from_secs(1));
}

#[tokio::test]
async fn the_token_goes_with_the_first_request_alone() {
    let whole = || reply(200, "content-length: 3", "abc");
    let redirected = vec![reply(307, "location: /a", ""), reply(302, "location: /b", ""), whole()];
    let expired = vec![reply(401, "content-length: 0", ""), whole()];
    for (replies, wanted) in [(redirected, &[true, false, false][..]), (expired, &[true, false])] {
        let (source, requests) = serve(replies);
        let source = Hub { token: Some("hf_secret".into()), ..source };
        fetch(&source, tempfile::tempdir().unwrap().path()).await.unwrap();
        let carried = requests.try_iter().map(|head| head.concat().contains("Bearer hf_secret"));
        assert_eq!(carried.collect::<Vec<_>>(), wanted);
    }
}

#[test]
fn the_token_is_for_hugging_face_alone_and_is_never_shown() {
    for (endpoint, is_given) in [
        ("", true),
        ("https://huggingface.co/", true),
        ("https://huggingface.co.example", false),
        ("http://huggingface.co", false),
    ] {
        let hub = Hub::new(endpoint, "hf_secret\n");
        assert_eq!(hub.token.is_some(), is_given, "{endpoint}");
        assert!(!format!("{hub:?}").contains("hf_secret"));
    }
}
