use super::saved;
use crate::support::Ghost;

#[tokio::test]
async fn a_change_keeps_the_rest_of_the_file() {
    let mut ghost = Ghost::new();
    let before = "\u{feff}# Mine.\r\nuser_name\u{a0}= \"Al\"\r\nWhisper = \"tap\" # for now\r\nmax_call_s = 0\r\n";
    ghost.file("home/config.toml", before);

    let changed = ghost.json(&["config", "whisper", "OFF"]).await;
    assert!(changed["notes"][0].as_str().unwrap().contains("line 4"), "{changed}");
    ghost.json(&["config", "set", "max_call_s=600"]).await;
    ghost.json(&["config", "unset", "user_name"]).await;
    ghost.json(&["config", "set", "PUBLIC_BASE_URL", " https://gw.example.com/ "]).await;
    assert_eq!(
        saved(&ghost, "config.toml"),
        "# Mine.\nWhisper = \"off\" # for now\nmax_call_s = 600\npublic_base_url = \"https://gw.example.com\"\n"
    );
    assert_eq!(ghost.run(&["config", "get", "whisper"]).await.stdout, "off\n");

    ghost.set("GHOST_WHISPER", "tap");
    let changed = ghost.json(&["config", "whisper", "auto"]).await;
    assert_eq!((&changed["value"], &changed["source"]), (&"tap".into(), &"GHOST_WHISPER".into()));
    assert!(changed["notes"][0].as_str().unwrap().contains("overrides"), "{changed}");
}

#[tokio::test]
async fn a_secret_is_saved_apart_and_never_shown() {
    let ghost = Ghost::new();
    ghost.file("home/config.toml", "openai_api_key = \"sk-old\"\n");
    let refusal = ghost.refusal(&["config", "set", "openai_api_key", "sk-argued"]).await;
    assert!(refusal.contains("pipe it in") && !refusal.contains("sk-"), "{refusal}");

    let set = ["config", "set", "openai_api_key", "--json"];
    let ran = ghost.run_with_input(&set, "\u{feff} \"sk-pasted\" \r\n").await;
    assert_eq!(saved(&ghost, "secrets.toml"), "openai_api_key = \"sk-pasted\"\n");
    assert_eq!(saved(&ghost, "config.toml"), "");
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        assert_eq!(ghost.home().join("secrets.toml").metadata().unwrap().mode() & 0o777, 0o600);
    }
    let (list, get) =
        (ghost.run(&["config"]).await, ghost.run(&["config", "openai_api_key"]).await);
    assert!(list.stdout.contains("secrets.toml, line 1"), "{list:?}");
    assert!(!format!("{ran:?}{list:?}{get:?}").contains("sk-"));
}

#[tokio::test]
async fn bad_input_is_named_and_changes_nothing() {
    for (file, args, words) in [
        (
            "\nvoice_stak = \"local\"",
            &["get", "whisper"][..],
            "line 2: there is no setting `voice_stak`; the nearest is `voice_stack`",
        ),
        ("port = 1\nPORT = 2", &["get", "port"], "line 2: `port` is set twice"),
        ("[twilio]\nauth_token = \"sk-1\"", &["get", "port"], "outside any [section]"),
        ("", &["auth_token"], "the nearest is `twilio_auth_token`"),
        ("", &["sk-0123456789012345678901234567890123"], "not a setting's name"),
        ("", &["min_hint_interval_s", "-3"], "from 4 to 3600"),
        ("", &["whisper", "loud"], "one of auto, tap, off"),
        ("", &["user_number", "911"], "user_number"),
        ("", &["set", "user_name"], "No value"),
        ("# Mine.\nopenai_api_key = sk-1", &["whisper", "off"], "line 2"),
    ] {
        let ghost = Ghost::new();
        ghost.file("home/config.toml", file);
        let refusal = ghost.refusal(&[&["config"], args].concat()).await;
        assert!(refusal.contains(words) && !refusal.contains("sk-"), "{args:?}: {refusal}");
        assert_eq!(saved(&ghost, "config.toml"), file);
    }
}

#[tokio::test]
async fn the_manual_lists_every_setting_as_it_is() {
    let manual = include_str!("../../../docs/settings.md");
    let rows = manual.lines().filter(|line| line.starts_with("| `"));
    let mut rows: Vec<Vec<_>> = rows.map(|row| row.split('|').map(str::trim).collect()).collect();
    rows.retain(|cells| cells.len() == 6);
    let settings = Ghost::new().run(&["config", "--json"]).await.lines();
    assert_eq!(rows.len(), settings.len());

    for setting in settings {
        let name = format!("`{}`", setting["name"].as_str().unwrap());
        let row = rows.iter().find(|row| row[1] == name).expect(&name);
        match setting["default"].as_str() {
            Some(default) => assert_eq!(row[2], format!("`{default}`"), "{name}"),
            None => assert!(!row[2].starts_with('`'), "{name} has no fixed default"),
        }
        assert_eq!(row[3].starts_with("Secret."), setting["secret"] == true, "{name}");
        let aliases = setting["variables"].as_array().unwrap()[1..].iter();
        let aliases: Vec<_> = aliases.map(|it| format!("`{}`", it.as_str().unwrap())).collect();
        assert_eq!(row[4], aliases.join(", "), "{name}");
    }
}
