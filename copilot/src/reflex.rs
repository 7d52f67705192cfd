//! What is worth saying about a turn of theirs, by comparing it with the goal and the ledger.

use crate::advice::HintKind;
use crate::english;
use crate::facts::{Fact, Privacy};
use crate::goal::{Aims, Condition, Purpose, Rival};
use crate::ledger::{Heard, Ledger, Stage};
use crate::line::MenuOption;
use crate::reading::{Claim, Clause, Cue, Role};
use crate::value::{Kind, Money, Unit, Value, Wish, any_allows};

/// A hint before it has words. Every value in it came from the goal, a fact or the call.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Point {
    Changed {
        was: Value,
        now: Value,
    },
    /// A condition that held no longer does, or the reverse.
    Reversed(Claim),
    /// Their read-back differs from what the user said.
    Misheard {
        heard: Value,
        said: Value,
    },
    Misread {
        label: String,
        heard: String,
        value: String,
    },
    Broken {
        condition: Condition,
        claim: Claim,
    },
    PastLimit {
        price: Money,
        role: Role,
        receiving: bool,
        lever: Lever,
    },
    Conflict {
        heard: Vec<Value>,
        only: bool,
        wanted: Vec<Wish>,
        next: Option<Lever>,
    },
    Refused {
        what: Vec<Value>,
        instead: Option<Value>,
        next: Lever,
    },
    Asked {
        wishes: Vec<Wish>,
        facts: Vec<Fact>,
    },
    AskedForLimit {
        receiving: bool,
    },
    FirstOffer {
        price: Money,
        lever: Lever,
    },
    Unknowns {
        price: Money,
        term: bool,
        fees: bool,
    },
    Pressured,
    NoReference,
    Unsettled(String),
    Press(MenuOption),
    ReadBack {
        first: Value,
        second: Value,
    },
    /// These answer a request for a hint when nothing is wrong.
    AskFor(Vec<Wish>),
    Try(Lever),
    Accept(Vec<Value>),
    Wrap,
}

/// The next thing to try. None of them names the user's limit.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Lever {
    Rival(Rival),
    Offer(Vec<Wish>),
    NearestSlot,
    WaitingList,
    BestPrice,
    Promotions,
    Cheaper,
    Breakdown,
    Leaving,
    Supervisor,
    Cash,
    Extras,
    Worth,
    TheirBest,
    InFull,
    Why,
    WalkAway,
}

/// What has been hinted, so that nothing is said twice.
#[derive(Debug, Clone, Default)]
pub(crate) struct Memory {
    pub levers_used: usize,
    pub refusals: usize,
    /// The points that are made once in a call.
    pub made: Vec<Point>,
}

pub(crate) struct Scene<'a> {
    pub aims: &'a Aims,
    pub facts: &'a [Fact],
    pub ledger: &'a Ledger,
    pub memory: &'a Memory,
}

impl Point {
    pub fn kind(&self) -> HintKind {
        match self {
            Self::Changed { .. }
            | Self::Reversed(_)
            | Self::Misheard { .. }
            | Self::Misread { .. } => HintKind::Changed,
            Self::Broken { .. } | Self::Conflict { .. } => HintKind::Conflict,
            Self::PastLimit { .. } => HintKind::Price,
            Self::Refused { .. } => HintKind::Refusal,
            Self::Asked { .. } => HintKind::Fact,
            Self::AskedForLimit { .. }
            | Self::FirstOffer { .. }
            | Self::Unknowns { .. }
            | Self::Pressured => HintKind::Tactic,
            Self::NoReference | Self::Unsettled(_) => HintKind::BeforeGoodbye,
            Self::Press(_) => HintKind::Menu,
            Self::ReadBack { .. } => HintKind::ReadBack,
            Self::AskFor(_) | Self::Try(_) | Self::Accept(_) | Self::Wrap => HintKind::Requested,
        }
    }
}

impl Memory {
    /// Menus are the only points of which a call has an open-ended number.
    const MAX_MADE: usize = 32;

    pub fn note(&mut self, point: &Point) {
        match point {
            Point::PastLimit { .. } | Point::FirstOffer { .. } => self.levers_used += 1,
            Point::Refused { next, .. } => {
                self.refusals += 1;
                self.levers_used += usize::from(!matches!(
                    next,
                    Lever::Offer(_) | Lever::NearestSlot | Lever::WaitingList
                ));
            }
            _ => {}
        }
        let is_once =
            matches!(point.kind(), HintKind::Tactic | HintKind::BeforeGoodbye | HintKind::Menu);
        if is_once && self.made.len() < Self::MAX_MADE {
            self.made.push(point.clone());
        }
    }

    fn has_made(&self, point: &Point) -> bool {
        self.made.iter().any(|made| std::mem::discriminant(made) == std::mem::discriminant(point))
    }
}

impl Scene<'_> {
    /// The points that the turn raises, the most pressing first.
    pub fn react(&self, heard: &Heard) -> Vec<Point> {
        let changed = self.changed(heard);
        let is_covered = |kind: &Kind| matches!(&changed, Some(Point::Changed { now, .. } | Point::Misheard { heard: now, .. }) if now.kind() == *kind);
        let price = self.past_limit(heard).filter(|_| !is_covered(&Kind::Amount));
        let conflict = self.conflict(heard, &is_covered);
        let broken = self.broken(heard).filter(|_| !matches!(changed, Some(Point::Reversed(_))));
        let warnings: Vec<_> = [changed, price, broken, conflict].into_iter().flatten().collect();
        if !warnings.is_empty() {
            return warnings;
        }
        let once = |point: Option<Point>| point.filter(|point| !self.memory.has_made(point));
        (self.refused(heard).or_else(|| self.asked(heard)))
            .or_else(|| once(self.tactic(heard)))
            .or_else(|| {
                once(self.loose_end().filter(|_| {
                    heard.reading.any(&[Cue::Closing, Cue::Farewell])
                        && !heard.reading.has(Cue::Reference)
                }))
            })
            .into_iter()
            .collect()
    }

    /// The most useful thing to do next, for a user who asks.
    pub fn next_step(&self) -> Point {
        let (aims, ledger) = (self.aims, self.ledger);
        if ledger.deal.is_made() {
            return self.loose_end().unwrap_or(Point::Wrap);
        }
        let price = ledger.their_price();
        if let Some(price) = price.filter(|&price| aims.is_past_limit(price) == Some(true)) {
            return Point::PastLimit {
                price,
                role: Role::Proposed,
                receiving: aims.price.receiving,
                lever: self.lever(),
            };
        }
        let is_open = |wish: &&Wish| {
            let offer = ledger.theirs.get(&wish.value.kind());
            offer.is_none_or(|offer| ledger.suits(&offer.value, aims) == Some(false))
                && !ledger.is_refused(&wish.value)
        };
        let open: Vec<_> = aims.wishes.iter().filter(is_open).cloned().collect();
        let suitable = ledger.theirs.values().map(|offer| offer.value.clone());
        match self.unsettled() {
            _ if ledger.deal.stage == Stage::Refused => {
                Point::Try(self.after_refusal(&ledger.refused))
            }
            _ if !open.is_empty() => Point::AskFor(open),
            Some(point) if !ledger.theirs.is_empty() => point,
            _ if ledger.theirs.is_empty()
                || ledger
                    .theirs
                    .values()
                    .any(|offer| ledger.suits(&offer.value, aims) == Some(false)) =>
            {
                Point::Try(self.after_refusal(&[]))
            }
            _ => Point::Accept(suitable.collect()),
        }
    }

    fn changed(&self, heard: &Heard) -> Option<Point> {
        let (aims, ledger) = (self.aims, self.ledger);
        let reads_back = heard.reading.any(&[Cue::ReadBack, Cue::Confirmed]) && !heard.refuses;
        let term = |now: &Value| {
            let earlier = ledger
                .theirs
                .get(&now.kind())
                .filter(|offer| !offer.reopened && offer.value.agrees(now) == Some(false));
            let request = ledger.yours.get(&now.kind());
            if let Some((now, was)) = now.money().zip(earlier.and_then(|offer| offer.value.money()))
            {
                let is_same_thing = ledger.is_haggle(aims) && !heard.reading.has(Cue::Alternative)
                    || earlier.is_some_and(|offer| offer.settled);
                let is_worse = aims.price.gain(now, was).is_some_and(|gain| gain < 0)
                    && (now.per == was.per || now.per != Some(crate::value::Per::Total));
                let trades = heard.claims.iter().any(|claim| claim.known)
                    && !earlier.is_some_and(|offer| offer.settled);
                return (is_worse && is_same_thing && !trades)
                    .then(|| Point::Changed { was: Value::Amount(was), now: Value::Amount(now) });
            }
            if now.kind() == Kind::Amount
                || request.is_some_and(|request| any_allows(&request.wishes, now) == Some(true))
                || aims.is_market()
            {
                return None;
            }
            if let Some(offer) = earlier.filter(|offer| {
                offer.value.is_precise()
                    && (offer.settled
                        || reads_back && ledger.suits(&offer.value, aims) == Some(true))
                    && !heard.refuses
                    && ledger.deal.stage != Stage::Refused
            }) {
                return Some(Point::Changed { was: offer.value.clone(), now: now.clone() });
            }
            let said = request.filter(|request| {
                reads_back
                    && any_allows(&request.wishes, now) == Some(false)
                    && ledger.deal.stage != Stage::Refused
            })?;
            let is_news = ledger.theirs.get(&now.kind()).is_none_or(|offer| offer.turn < said.turn);
            let said = said.wishes.last().filter(|_| {
                is_news && any_allows(&aims.wishes, &said.wishes[0].value) != Some(true)
            })?;
            Some(Point::Misheard { heard: now.clone(), said: said.value.clone() })
        };
        let reversed = |claim: &&Claim| {
            let is_opposite = |(old, _): &(Claim, usize)| {
                old.key == claim.key && old.known == claim.known && old.holds != claim.holds
            };
            let verdict = aims.conditions.iter().find_map(|condition| condition.verdict([*claim]));
            ledger.claims.iter().any(is_opposite)
                && verdict.map_or(
                    english::wording::is_bad_news(claim)
                        && !ledger.theirs.values().any(|offer| offer.reopened),
                    |met| !met,
                )
        };
        (heard.offers.iter().find_map(term))
            .or_else(|| heard.claims.iter().find(reversed).cloned().map(Point::Reversed))
            .or_else(|| self.misread(heard))
    }

    /// An account number or a reference read back with a slip in it.
    fn misread(&self, heard: &Heard) -> Option<Point> {
        let codes = heard.reading.mentions.iter().filter_map(|mention| match &mention.value {
            Value::Code(code) => Some(code),
            _ => None,
        });
        let slip = |code: &String, fact: &Fact| {
            let own = english::spoken_digits(&fact.value);
            let slips = own.bytes().zip(code.bytes()).filter(|(a, b)| a != b).count();
            (own.len() == code.len()
                && own.len() >= 5
                && (1..=2).contains(&slips)
                && fact.privacy != Privacy::Withheld)
                .then(|| Point::Misread {
                    label: fact.label.clone(),
                    heard: code.clone(),
                    value: fact.value.clone(),
                })
        };
        let is_known = |code: &&String| {
            self.facts.iter().any(|fact| english::spoken_digits(&fact.value) == **code)
        };
        codes
            .filter(|code| !is_known(code))
            .find_map(|code| self.facts.iter().find_map(|fact| slip(code, fact)))
    }

    fn past_limit(&self, heard: &Heard) -> Option<Point> {
        let (aims, ledger) = (self.aims, self.ledger);
        let is_past = |money| aims.is_past_limit(money) == Some(true);
        let point = |price, role| Point::PastLimit {
            price,
            role,
            receiving: aims.price.receiving,
            lever: self.lever(),
        };
        let offered = heard.offers.iter().find_map(Value::money);
        if let Some(price) = offered.filter(|&price| is_past(price)) {
            let earlier = ledger
                .theirs
                .get(&Kind::Amount)
                .filter(|offer| offer.value.agrees(&Value::Amount(price)) == Some(true));
            let has_replied = |turn| ledger.your_last.as_ref().is_some_and(|last| last.turn > turn);
            let is_dealt_with = earlier.is_some_and(|offer| {
                offer.settled && ledger.is_haggle(aims) || !has_replied(offer.turn)
            });
            let is_users_own = ledger.your_price().is_some_and(|own| own.cents == price.cents)
                && ledger
                    .unanswered(heard.turn)
                    .is_some_and(|last| last.cues.any(&[Cue::Offer, Cue::Commit, Cue::Accept]));
            return (!is_dealt_with && !is_users_own).then(|| point(price, Role::Proposed));
        }
        if aims.price.receiving {
            return None;
        }
        let base = offered.or(ledger.their_price());
        heard.reading.mentions.iter().find_map(|mention| {
            let money = mention.value.money()?;
            let shifted =
                |base: Money, cents: i64| Money { cents: base.cents.saturating_add(cents), ..base };
            let result = match mention.role {
                Role::Later => money,
                Role::Extra => base
                    .filter(|&base| base.comparable(money) && !is_past(base))
                    .map(|base| shifted(base, money.cents))?,
                Role::Discount if offered.is_none() => {
                    shifted(base.or(aims.price.current)?, -money.cents)
                }
                _ => return None,
            };
            is_past(result).then(|| point(money, mention.role))
        })
    }

    fn broken(&self, heard: &Heard) -> Option<Point> {
        self.aims.conditions.iter().find_map(|condition| {
            let claim = heard.claims.iter().rfind(|claim| condition.verdict([*claim]).is_some())?;
            let has_objected = |turn: usize| {
                self.ledger.your_last.as_ref().is_some_and(|last| {
                    last.turn > turn && (last.requests || last.cues.has(Cue::Decline))
                })
            };
            let is_old_news =
                self.ledger.claims.iter().any(|(old, turn)| old == claim && !has_objected(*turn));
            (condition.verdict([claim]) == Some(false) && !is_old_news)
                .then(|| Point::Broken { condition: condition.clone(), claim: claim.clone() })
        })
    }

    fn conflict(&self, heard: &Heard, is_covered: &dyn Fn(&Kind) -> bool) -> Option<Point> {
        let (aims, ledger, reading) = (self.aims, self.ledger, heard.reading);
        let is_formal = reading.any(&[Cue::ReadBack, Cue::Confirmed]);
        let clashes = |value: &&Value| {
            let kind = value.kind();
            let is_old_news = ledger.theirs.get(&kind).is_some_and(|offer| {
                offer.value.agrees(value) == Some(true)
                    && ledger.yours.get(&kind).is_none_or(|request| request.turn < offer.turn)
            });
            let verdict = ledger.suits(value, aims);
            // With today unknown, "not until Thursday" still is not the "tomorrow" that was wanted.
            let is_unwelcome =
                verdict.is_none() && aims.has(&kind) && (heard.refuses || reading.has(Cue::Only));
            let is_term = match &kind {
                Kind::Count(Unit::Thing(_)) => is_formal && !aims.is_market(),
                Kind::Count(_) => {
                    is_formal || reading.has(Cue::Only) || heard.refuses || reading.asks()
                }
                _ => kind != Kind::Amount,
            };
            (verdict == Some(false) || is_unwelcome)
                && is_term
                && !is_old_news
                && !is_covered(&kind)
        };
        let mut heard_values: Vec<_> = heard.offers.iter().filter(clashes).cloned().collect();
        let kinds: Vec<_> = heard_values.iter().map(Value::kind).collect();
        let mut wanted: Vec<_> = kinds.iter().flat_map(|kind| self.wanted(kind)).collect();
        for mention in reading.with_role(Role::Ending).filter(|_| is_formal) {
            if any_allows(&aims.endings, &mention.value) == Some(false) {
                heard_values.push(mention.value.clone());
                wanted.extend(
                    aims.endings
                        .iter()
                        .filter(|wish| wish.value.kind() == mention.value.kind())
                        .cloned(),
                );
            }
        }
        if heard_values.is_empty() {
            return None;
        }
        let mut refused = if heard.refuses { ledger.turned_down(heard) } else { Vec::new() };
        refused.extend(ledger.refused.iter().cloned());
        let only = reading.has(Cue::Only) && !is_formal;
        let is_left = |wish: &Wish| {
            !refused.iter().any(|value| {
                wish.value.agrees(value) == Some(true)
                    && (wish.value.is_precise() || !value.is_precise())
            })
        };
        let left: Vec<_> = wanted.iter().filter(|wish| is_left(wish)).cloned().collect();
        let next = left.is_empty().then_some(Lever::NearestSlot);
        Some(Point::Conflict {
            heard: heard_values,
            only,
            wanted: if left.is_empty() { wanted } else { left },
            next,
        })
    }

    fn refused(&self, heard: &Heard) -> Option<Point> {
        let suits = |value: &&Value| match value.money() {
            Some(price) => self.aims.is_past_limit(price) == Some(false),
            None => any_allows(&self.aims.wishes, value) == Some(true),
        };
        if !heard.refuses {
            return None;
        }
        let what = self.ledger.turned_down(heard);
        let replaces = |value: &&Value| {
            what.iter().any(|refused| refused.kind() == value.kind())
                || what.is_empty() && value.kind() == Kind::Amount
        };
        let instead = heard.offers.iter().filter(replaces).find(suits).cloned();
        Some(Point::Refused { next: self.after_refusal(&what), what, instead })
    }

    fn asked(&self, heard: &Heard) -> Option<Point> {
        let reading = heard.reading;
        let (mut kinds, mut facts) = (Vec::new(), Vec::<Fact>::new());
        let mut wishes = Vec::new();
        for (index, clause) in reading.clauses.iter().enumerate() {
            let sentence =
                || reading.clauses.iter().filter(|other| other.sentence == clause.sentence);
            let is_terse = reading.word_count <= 4
                && reading.mentions.is_empty()
                && !reading.any(&[Cue::Pleasantry, Cue::Confirmed, Cue::Wait])
                && clause.cues.any(&[Cue::Name, Cue::Birth, Cue::Account, Cue::Postcode])
                && reading.name.is_none();
            let is_asking = clause.question
                || is_terse
                || sentence().any(|other| other.cues.has(Cue::Ask))
                    && !clause.cues.any(&[Cue::Confirmed, Cue::Wait, Cue::Promise]);
            let tells = reading
                .mentions
                .iter()
                .any(|mention| mention.clause == index && mention.value.kind() == Kind::Code)
                || clause.cues.has(Cue::Introduction)
                    && reading.name.is_some()
                    && !clause.cues.has(Cue::AskName)
                    && !clause.question;
            let is_asking = is_asking && !clause.cues.has(Cue::Closing);
            if clause.cues.has(Cue::Ending)
                && clause.cues.any(&[Cue::AskDay, Cue::AskWhen, Cue::DayNoun])
                && is_asking
                && !self.aims.endings.is_empty()
            {
                wishes.extend(self.aims.endings.iter().cloned());
            }
            kinds.extend(self.kinds_asked(clause, is_asking && heard.offers.is_empty()));
            if !tells {
                facts.extend(
                    self.facts_asked(clause, is_asking)
                        .filter(|fact| !facts.contains(fact))
                        .cloned()
                        .collect::<Vec<_>>(),
                );
            }
        }
        kinds.sort();
        kinds.dedup();
        kinds.retain(|kind| {
            self.aims.has(kind)
                && heard.offers.iter().all(|value| {
                    value.kind() != *kind || !value.is_precise() || reading.has(Cue::Alternative)
                })
        });
        let asked = kinds
            .iter()
            .flat_map(|kind| self.wanted(kind))
            .filter(|wish| !self.ledger.is_refused(&wish.value));
        wishes.splice(..0, asked);
        (!wishes.is_empty() || !facts.is_empty()).then_some(Point::Asked { wishes, facts })
    }

    fn kinds_asked(&self, clause: &Clause, nouns_ask: bool) -> Vec<Kind> {
        let cues = clause.cues;
        let is_about_other = cues.any(&[Cue::Birth, Cue::Past, Cue::Pleasantry])
            || cues.has(Cue::Ending) && !self.aims.endings.is_empty() && !cues.has(Cue::Starting);
        let asks = |own, noun| {
            !is_about_other && (cues.any(&[own, Cue::AskWhen]) || nouns_ask && cues.has(noun))
        };
        let things = self.aims.wishes.iter().map(|wish| wish.value.kind()).filter(|kind| {
            matches!(kind, Kind::Count(Unit::Thing(noun)) if cues.has(Cue::AskCount) && clause.claims.iter().any(|claim| noun.starts_with(&claim.key)))
        });
        let usual = [
            (Kind::Day, asks(Cue::AskDay, Cue::DayNoun)),
            (Kind::Time, asks(Cue::AskTime, Cue::TimeNoun)),
            (Kind::Count(Unit::People), cues.has(Cue::AskParty)),
            (Kind::Count(Unit::Nights), cues.has(Cue::AskStay)),
        ];
        usual
            .into_iter()
            .filter(|(_, is_asked)| *is_asked)
            .map(|(kind, _)| kind)
            .chain(things)
            .collect()
    }

    fn facts_asked(&self, clause: &Clause, is_asking: bool) -> impl Iterator<Item = &Fact> {
        let relevance = move |fact: &Fact| match fact.topic {
            Some(Cue::Name) if clause.cues.has(Cue::AskName) => 1,
            Some(Cue::Name) if clause.cues.has(Cue::AskVenue) => 0,
            Some(Cue::Address) if clause.cues.has(Cue::Email) => 0,
            Some(Cue::AskPlace | Cue::AskOrigin | Cue::AskDestination | Cue::AskVenue) => {
                fact.relevance(clause)
            }
            Some(_)
                if !clause.cues.any(&[Cue::Ask, Cue::Name, Cue::Birth])
                    && clause.claims.len() > 2 =>
            {
                0
            }
            _ if is_asking => fact.relevance(clause),
            _ => 0,
        };
        // Of "first name" and "last name", the one that shares more words with the question.
        self.facts.iter().filter(move |fact| {
            let own = relevance(fact);
            let outdoes = |other: &Fact| {
                (other.topic == fact.topic
                    || other.topic.is_none()
                        && other.keywords.iter().any(|word| fact.keywords.contains(word)))
                    && relevance(other) > own
            };
            own > 0 && !self.facts.iter().any(outdoes)
        })
    }

    fn tactic(&self, heard: &Heard) -> Option<Point> {
        let (aims, ledger, reading) = (self.aims, self.ledger, heard.reading);
        let offered = heard.offers.iter().find_map(Value::money);
        if reading.has(Cue::AskBudget)
            && aims.price.limit.is_some()
            && offered.is_none()
            && (reading.asks() || reading.has(Cue::Ask))
        {
            return Some(Point::AskedForLimit { receiving: aims.price.receiving });
        }
        if ledger.deal.is_made() || reading.has(Cue::Confirmed) || !ledger.is_haggle(aims) {
            return None;
        }
        if reading.has(Cue::Pressure) && ledger.their_price().is_some() {
            return Some(Point::Pressured);
        }
        let price = offered.filter(|&price| aims.is_past_limit(price) == Some(false))?;
        let ideal = aims.price.target.or(aims.price.rival.as_ref().map(|rival| rival.price));
        let could_be_better = ideal
            .and_then(|ideal| aims.price.gain(price, ideal))
            .map_or(aims.purpose == Purpose::LowerBill, |gain| gain < 0);
        if ledger.their_price().is_none() && ledger.your_price().is_none() && could_be_better {
            return Some(Point::FirstOffer { price, lever: self.lever() });
        }
        let knows = |key| {
            heard
                .claims
                .iter()
                .chain(ledger.claims.iter().map(|(claim, _)| claim))
                .any(|claim| claim.key == key)
        };
        let term = !ledger.term_is_known
            && !reading.has(Cue::TermLength)
            && ledger.later_price.is_none()
            && reading.with_role(Role::Later).next().is_none();
        let fees = !knows("fee");
        (aims.purpose == Purpose::LowerBill && term).then_some(Point::Unknowns {
            price,
            term,
            fees,
        })
    }

    /// What should be settled before hanging up on a deal.
    fn loose_end(&self) -> Option<Point> {
        let is_in_sight =
            self.ledger.deal.is_made() || matches!(self.ledger.deal.stage, Stage::Accepted { .. });
        let lacks_reference = self.aims.wants_reference && self.ledger.reference.is_none();
        let points = [self.unsettled(), lacks_reference.then_some(Point::NoReference)];
        let mut points = points.into_iter().flatten().filter(|_| is_in_sight);
        points.clone().find(|point| !self.memory.has_made(point)).or_else(|| points.next())
    }

    fn unsettled(&self) -> Option<Point> {
        let is_open = |condition: &&Condition| {
            condition.verdict(self.ledger.claims.iter().map(|(claim, _)| claim)).is_none()
        };
        self.aims
            .conditions
            .iter()
            .find(is_open)
            .filter(|_| !self.aims.is_market())
            .map(|condition| Point::Unsettled(condition.label.clone()))
    }

    /// The goal's wishes of a kind, unless the user has since asked aloud for something else.
    fn wanted(&self, kind: &Kind) -> Vec<Wish> {
        let has_moved_on = |wishes: &&Vec<Wish>| {
            wishes.iter().all(|wish| any_allows(&self.aims.wishes, &wish.value) == Some(false))
        };
        let asked = self.ledger.yours.get(kind).map(|request| &request.wishes).filter(has_moved_on);
        asked.cloned().unwrap_or_else(|| self.aims.wishes_of(kind).cloned().collect())
    }

    fn after_refusal(&self, what: &[Value]) -> Lever {
        let is_slot = |value: &Value| matches!(value.kind(), Kind::Day | Kind::Time);
        if self.ledger.is_haggle(self.aims) && !what.iter().any(is_slot)
            || what.iter().any(|value| value.kind() == Kind::Amount)
        {
            return self.lever();
        }
        let is_untried = |wish: &&Wish| {
            what.iter().any(|value| value.kind() == wish.value.kind())
                && what.iter().all(|value| wish.allows(value) != Some(true))
                && !self.ledger.is_refused(&wish.value)
        };
        let untried: Vec<_> = self.aims.wishes.iter().filter(is_untried).cloned().collect();
        let has_choices =
            untried.first().is_some_and(|wish| self.aims.wishes_of(&wish.value.kind()).count() > 1);
        let is_scheduling = what.iter().any(is_slot)
            || self.aims.is_booking() && self.ledger.deal.stage != Stage::Agreed;
        match (is_scheduling, self.memory.refusals % 2) {
            _ if has_choices => Lever::Offer(untried),
            (true, 0) => Lever::NearestSlot,
            (true, _) => Lever::WaitingList,
            (false, 0) => Lever::Why,
            (false, _) => Lever::Supervisor,
        }
    }

    /// One lever a hint, the strongest first; the last two then take turns.
    fn lever(&self) -> Lever {
        use Lever::*;
        let price = &self.aims.price;
        let usual: &[Lever] = match self.aims.purpose {
            Purpose::Refund => &[InFull, Why, Supervisor, TheirBest],
            _ if price.receiving => &[Worth, TheirBest, Extras, WalkAway],
            Purpose::LowerBill | Purpose::Cancel => &[Promotions, Leaving, Supervisor, Cheaper],
            Purpose::Buy => &[BestPrice, Cash, Extras, WalkAway],
            Purpose::Book | Purpose::Dine => &[Cheaper, Promotions, BestPrice],
            _ => &[Breakdown, BestPrice, Cheaper, WalkAway],
        };
        // A rival's price that is no better than the limit would give the limit away.
        let is_safe = |rival: &&crate::goal::Rival| {
            price
                .limit
                .is_none_or(|limit| price.gain(rival.price, limit).is_some_and(|gain| gain > 0))
        };
        let levers: Vec<_> = price
            .rival
            .iter()
            .filter(is_safe)
            .cloned()
            .map(Rival)
            .chain(usual.iter().cloned())
            .collect();
        let used = self.memory.levers_used;
        levers
            [if used < levers.len() { used } else { levers.len() - 2 + (used - levers.len()) % 2 }]
        .clone()
    }
}
