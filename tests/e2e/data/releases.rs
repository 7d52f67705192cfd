//! Databases that another release wrote, and files that none did.

use rusqlite::config::DbConfig;

use super::{Past, database};
use crate::support::Ghost;

#[tokio::test]
async fn a_database_from_a_newer_release_is_refused_untouched() {
    let ghost = Ghost::new();
    Past::new("bbbbbbbbbb", 1, "x").store(&ghost).await;
    // As a newer gateway that was killed would leave it: with its last change still in the log.
    let newer = database(&ghost);
    newer.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
    newer.pragma_update(None, "user_version", 1000).unwrap();
    drop(newer);

    let before = ghost.database_bytes();
    for command in [&["history"][..], &["status"], &["forget", "--all"], &["serve"]] {
        assert!(ghost.refusal(command).await.contains("Upgrade ghost"), "{command:?}");
        assert!(ghost.database_bytes() == before, "{command:?} changed it");
    }
}

#[tokio::test]
async fn a_damaged_database_is_named_and_left_as_it_is() {
    let ghost = Ghost::new();
    Past::new("bbbbbbbbbb", 1, "x").store(&ghost).await;
    let whole = ghost.database_bytes();
    let overwritten = [&whole[..4096], &vec![0x55; whole.len() - 4096]].concat();
    for damaged in [b"Dear diary,\n".repeat(50), whole[..5000].to_vec(), overwritten] {
        ghost.file("home/ghost.db", &damaged);
        for command in ["history", "serve"] {
            let refusal = ghost.refusal(&[command]).await;
            assert!(refusal.contains("damaged") && refusal.contains("move it aside"), "{refusal}");
        }
        assert!(ghost.database_bytes() == damaged);
    }
}
