use ghost_policy::Action::*;
use ghost_policy::{Forbidden, Role, Surface};

#[test]
fn only_the_owner_consents_texts_configures_forgets_and_hands_off() {
    for action in [AllowIntervention, SendSms, ChangeSettings, Forget, HandOff] {
        assert_eq!(Role::Owner.may(action), Ok(()));
        let refusal = Role::Agent.may_from(Surface::Attended, action);
        assert_eq!(refusal, Err(Forbidden::OwnerOnly(action)));
    }
}

#[test]
fn an_agent_reaches_the_other_party_only_from_an_attended_surface() {
    for action in [Dial, Intervene] {
        for name in ["telegram", "TUI", " slack "] {
            assert_eq!(Role::Agent.may_from(Surface::named(name), action), Ok(()));
        }
        for name in ["", "cron", "webhook", "api_server", "acp", "mcp", "telegram2"] {
            let refusal = Role::Agent.may_from(Surface::named(name), action);
            assert_eq!(refusal, Err(Forbidden::Unattended(action)), "{name}");
        }
        assert!(Role::Agent.may(action).is_err());
        assert_eq!(Role::Owner.may(action), Ok(()));
    }
}

#[test]
fn an_agent_follows_and_ends_calls_from_anywhere() {
    for action in [Read, Start, Control] {
        assert_eq!(Role::Agent.may(action), Ok(()));
    }
}
