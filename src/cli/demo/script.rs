//! What the two people say. Nothing that Ghost says about it is written here.

use clap::ValueEnum;

#[derive(Clone, Copy, ValueEnum)]
pub enum Scenario {
    /// Cancel a gym membership, past a retention offer, a fee and a vague promise
    Gym,
    /// Book a restaurant table
    Table,
    /// Haggle over an internet bill, after a menu and a hold
    Isp,
}

pub enum Step {
    You(&'static str),
    Them(&'static str),
    /// The user presses this for the other party's menu.
    Press(&'static str),
    /// Seconds of hold music.
    Music(u32),
}

impl Scenario {
    pub fn goal(self) -> &'static str {
        match self {
            Self::Gym => "cancel my gym membership, no fee, get it in writing",
            Self::Table => "book a table for 4 Friday 8pm or Sunday, budget $80, name Parker",
            Self::Isp => "lower my internet bill to $60 a month, no contract, Fiberly offers $55",
        }
    }

    pub fn steps(self) -> &'static [Step] {
        use Step::{Music, Press, Them, You};
        match self {
            Self::Gym => &[
                Them("Good morning, this is Sarah. How can I help you?"),
                You("Hello, I would like to cancel my membership."),
                Them("Before you go, I can drop you to twenty nine dollars a month."),
                You("No thank you, I just want to cancel."),
                Them("In that case there is a cancellation fee of seventy five dollars."),
                You("I was never told about that. Can you remove it?"),
                Them(
                    "Okay, there will be no charge. Your membership is cancelled, and it ends on January thirty first.",
                ),
                You("That is fine. Can I have that in writing?"),
                Them("Someone should get back to you about that at some point."),
                You("Who will send it, and when?"),
                Them("I will email it to you myself tomorrow."),
            ],
            Self::Table => &[
                Them("Good evening, how can I help you?"),
                You("Hello, I would like a table for four people on Friday at eight."),
                Them("I am afraid we only have Saturday this week."),
                You("Saturday does not work for us. Could you do Sunday at eight?"),
                Them("Yes, we can do Sunday. The set menu is ninety five dollars."),
                You("That is more than we planned. Is there a smaller menu?"),
                Them("There is a shorter menu for seventy five dollars."),
                You("Perfect, we will take that."),
                Them("What name should I put on the booking?"),
                You("The name is Parker."),
                Them("You are booked for four people on Sunday at eight. See you then."),
            ],
            Self::Isp => &[
                Them("For technical support, press one. For questions about your bill, press two."),
                Press("2"),
                Them("All of our agents are busy. Please stay on the line."),
                Music(9),
                Them("Hello, this is Sarah speaking. How can I help you today?"),
                You("My bill has gone up, and I would like to bring it down."),
                Them("The best I can do is eighty dollars a month."),
                You("Another company has offered me fifty five. Can you get closer?"),
                Them("I can do sixty dollars a month with a two year contract."),
                You("I do not want a contract. Can you do that month to month?"),
                Them("Okay, I can do sixty dollars a month with no contract."),
                You("Great, I will take it. Can I have a confirmation number?"),
                Them("You are all set. Your confirmation number is four seven nine two."),
            ],
        }
    }
}
