//! At most one SMS.

use ghost_copilot::sms::{FollowUp, Status};
use jiff::Timestamp;

fn begin(follow_up: &mut FollowUp) -> Option<u8> {
    follow_up.begin("digest".to_owned(), Timestamp::UNIX_EPOCH).map(|clearance| clearance.attempt())
}

#[test]
fn an_attempt_in_doubt_is_never_repeated() {
    let mut follow_up = FollowUp::default();
    assert_eq!((begin(&mut follow_up), begin(&mut follow_up)), (Some(1), None));
    assert_eq!(follow_up.latest().unwrap().status, Status::Unknown);
}

#[test]
fn only_a_refusal_before_sending_allows_one_more_try() {
    let mut refused = FollowUp::default();
    for attempt in [1, 2] {
        assert_eq!(begin(&mut refused), Some(attempt));
        refused.refuse(attempt, Some(21211));
    }
    assert_eq!(begin(&mut refused), None);

    let mut failed_later = FollowUp::default();
    begin(&mut failed_later);
    failed_later.report(1, "SM1", Status::Failed, Some(30007));
    assert_eq!(begin(&mut failed_later), None);
}

#[test]
fn the_status_only_moves_forward() {
    let mut follow_up = FollowUp::default();
    begin(&mut follow_up);
    follow_up.report(1, "SM1", Status::Undelivered, Some(30034));
    for late in [Status::Queued, Status::Sent, Status::Delivered, Status::Failed] {
        follow_up.report(1, "SM1", late, None);
    }
    let attempt = follow_up.latest().unwrap();
    assert_eq!((attempt.status, attempt.error_code), (Status::Undelivered, Some(30034)));
}
