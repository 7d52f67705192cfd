//! A phone call that goes as it should.

use ghost_simulator::Via;

use crate::support::Rig;

#[tokio::test]
async fn a_warning_is_whispered_to_the_user_and_never_to_the_callee() {
    let rig = Rig::new().await;
    let line = rig.connect("book a table Friday 8pm, budget $80").await;

    rig.say(&line.them, "I am sorry, we only have Saturday.").await;
    let hint = rig.ghost.event("hint").await;
    assert!(hint["text"].as_str().unwrap().contains("Saturday"), "{hint}");
    let whisper = line.you.hears_via(Via::ParticipantAnnouncement).await.unwrap();
    assert!(whisper.samples().unwrap().iter().any(|sample| sample.abs() > 1000));

    line.them.hang_up();
    assert_eq!(rig.finish().await["end_reason"], "they_hung_up");
    assert!(line.them.heard().is_empty(), "{:?}", line.them.heard());
}
