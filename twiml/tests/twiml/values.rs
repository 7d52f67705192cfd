use ghost_twiml::{Digits, Error, Key, Stream, StreamUrl};

#[test]
fn a_stream_url_is_secure_and_has_no_query() {
    for (url, error) in [
        ("wss://example.com:8443/media/1", None),
        ("ws://127.0.0.1:8766/media", None),
        ("ws://[::1]/media", None),
        ("ws://localhost/media", None),
        ("ws://example.com/media", Some(Error::StreamScheme)),
        ("https://example.com/media", Some(Error::StreamScheme)),
        ("/media", Some(Error::StreamScheme)),
        ("wss://example.com/media?token=1", Some(Error::StreamQuery)),
        ("wss://example.com/media#rc=2", Some(Error::StreamQuery)),
    ] {
        assert_eq!(url.parse::<StreamUrl>().err(), error, "{url}");
    }
}

#[test]
fn a_parameter_stays_under_500_characters() {
    let stream = Stream::new("wss://example.com".parse().unwrap());
    assert!(stream.clone().parameter("name", &"é".repeat(495)).is_ok());
    assert_eq!(stream.parameter("name", &"é".repeat(496)), Err(Error::ParameterTooLong));
}

#[test]
fn digits_are_read_as_people_type_them() {
    assert_eq!(" 12-34 w*,#\n".parse::<Digits>().unwrap().as_str(), "1234w*W#");
    assert!("1".repeat(64).parse::<Digits>().is_ok());
    for typed in ["", " ", "one", "1\"/>", &"1".repeat(65)] {
        assert_eq!(typed.parse::<Digits>(), Err(Error::Digits), "{typed}");
    }
}

#[test]
fn a_key_is_on_the_keypad() {
    assert_eq!(Key::try_from('#'), Ok(Key::HASH));
    assert_eq!(Key::try_from('w'), Err(Error::Key));
}
