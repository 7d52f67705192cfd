//! Reads TwiML. As at Twilio, only a malformed document is fatal: a bad verb is skipped.

use std::time::Duration;

use roxmltree::Node;
use url::Url;

use crate::{
    call::FOUR_HOURS, conference::Entry, stream::StreamOrder, webhook::Webhook, world::Failure,
};

const METHODS: &[&str] = &["GET", "POST"];
const REGIONS: &[&str] = &["us1", "us2", "ie1", "de1", "sg1", "br1", "au1", "jp1"];
const CONFERENCE_EVENTS: &str = "start end join leave mute hold modify speaker announcement";
/// Twilio's limit on the text of one `<Say>`.
const LONGEST_SAY: usize = 4096;

pub(crate) enum Verb {
    Prompt(Prompt),
    Gather(Gather),
    StartStream(StreamOrder),
    StopStream(String),
    Dial(Box<Dial>),
    Redirect(Webhook),
    Hangup,
    Reject { busy: bool },
}

/// A verb that only makes sound. `times` is zero for an endless loop.
pub(crate) enum Prompt {
    Say { text: String, times: u64 },
    Play { url: Url, times: u64 },
    Digits(String),
    Pause(Duration),
}

pub(crate) struct Gather {
    pub prompts: Vec<Prompt>,
    pub action: Webhook,
    pub timeout: Duration,
    pub most_digits: usize,
    pub finish_on_key: Option<char>,
    pub action_on_empty_result: bool,
}

pub(crate) struct Dial {
    pub entry: Entry,
    pub action: Option<Webhook>,
    pub hangup_on_star: bool,
    pub time_limit: Duration,
}

/// Returns the verbs and the warnings. `base` is the document's URL, unless it came inline.
pub(crate) fn parse(xml: &str, base: Option<&Url>) -> Result<(Vec<Verb>, Vec<String>), Failure> {
    let document = roxmltree::Document::parse(xml)
        .map_err(|error| Failure::violation(12100, format!("malformed TwiML: {error}")))?;
    let root = document.root_element();
    if name(root) != "Response" {
        return Err(Failure::violation(12100, "the root of TwiML must be <Response>"));
    }
    let mut parser = Parser { base, warnings: Vec::new() };
    parser.attributes(root, "");
    let nodes =
        parser.children(root, "Say Play Pause Gather Start Stop Dial Redirect Hangup Reject");
    let verbs: Vec<_> = nodes.into_iter().filter_map(|node| parser.verb(node)).collect();
    if matches!(verbs.last(), Some(Verb::StartStream(_))) {
        parser.warnings.push("no verb follows <Start>, so the call ends".into());
    }
    Ok((verbs, parser.warnings))
}

pub(crate) fn are_keys(digits: &str) -> bool {
    !digits.is_empty() && digits.chars().all(|key| "0123456789ABCD#*wW".contains(key))
}

struct Parser<'a> {
    base: Option<&'a Url>,
    warnings: Vec<String>,
}

impl Parser<'_> {
    fn verb(&mut self, node: Node) -> Option<Verb> {
        Some(match name(node) {
            "Gather" => Verb::Gather(self.gather(node)?),
            "Dial" => Verb::Dial(self.dial(node)?.into()),
            "Start" => {
                let stream = self.only_child(node, "", "Stream")?;
                Verb::StartStream(self.stream(stream)?)
            }
            "Stop" => {
                let stream = self.only_child(node, "", "Stream")?;
                self.leaf(stream, "name");
                Verb::StopStream(self.required(stream, "name")?)
            }
            "Redirect" => {
                let target = self.leaf(node, "method");
                let url = self.url(node, &target)?;
                Verb::Redirect(Webhook::new(url, self.choice(node, "method", METHODS)))
            }
            "Hangup" => {
                self.leaf(node, "");
                Verb::Hangup
            }
            "Reject" => {
                self.leaf(node, "reason");
                let reason = self.choice(node, "reason", &["rejected", "busy"]);
                Verb::Reject { busy: reason == Some("busy") }
            }
            _ => Verb::Prompt(self.prompt(node)?),
        })
    }

    fn prompt(&mut self, node: Node) -> Option<Prompt> {
        if name(node) == "Pause" {
            self.leaf(node, "length");
            return Some(Prompt::Pause(Duration::from_secs(self.number(node, "length", 1))));
        }
        let times = self.number(node, "loop", 1);
        if name(node) == "Say" {
            let text = self.leaf(node, "voice language loop");
            if text.is_empty() || text.chars().count() > LONGEST_SAY {
                return self.warn(node, "needs 1 to 4096 characters of text");
            }
            return Some(Prompt::Say { text, times });
        }
        let target = self.leaf(node, "loop digits");
        match node.attribute("digits") {
            Some(digits) if are_keys(digits) => Some(Prompt::Digits(digits.into())),
            Some(_) => self.warn(node, "has digits that are not keys"),
            None => Some(Prompt::Play { url: self.url(node, &target)?, times }),
        }
    }

    fn gather(&mut self, node: Node) -> Option<Gather> {
        self.attributes(
            node,
            "action method input timeout numDigits finishOnKey actionOnEmptyResult",
        );
        self.choice(node, "input", &["dtmf"]);
        let prompts = self.children(node, "Say Play Pause");
        let method = self.choice(node, "method", METHODS);
        let url = match (node.attribute("action"), self.base) {
            (Some(action), _) => self.url(node, action)?,
            (None, Some(base)) => base.clone(),
            (None, None) => return self.warn(node, "in inline TwiML needs an action"),
        };
        let finish_on_key = node.attribute("finishOnKey").unwrap_or("#");
        if finish_on_key.len() > 1 || !"0123456789#*".contains(finish_on_key) {
            return self.warn(node, "needs one key or none as finishOnKey");
        }
        Some(Gather {
            prompts: prompts.into_iter().filter_map(|node| self.prompt(node)).collect(),
            action: Webhook::new(url, method),
            timeout: Duration::from_secs(self.number(node, "timeout", 5)),
            most_digits: self.number(node, "numDigits", u32::MAX.into()) as usize,
            finish_on_key: finish_on_key.chars().next(),
            action_on_empty_result: self.flag(node, "actionOnEmptyResult", false),
        })
    }

    fn stream(&mut self, node: Node) -> Option<StreamOrder> {
        self.attributes(node, "url name track statusCallback statusCallbackMethod");
        let mut parameters = Vec::new();
        for parameter in self.children(node, "Parameter") {
            self.leaf(parameter, "name value");
            parameters
                .extend(self.required(parameter, "name").zip(self.required(parameter, "value")));
        }
        if node.attribute("statusCallback").is_some_and(|url| Url::parse(url).is_err()) {
            return self.warn(node, "needs an absolute statusCallback");
        }
        Some(StreamOrder {
            url: self.required(node, "url")?,
            name: node.attribute("name").map(str::to_owned),
            track: node.attribute("track").map(str::to_owned),
            status_callback: self.webhook(node, "statusCallback", "statusCallbackMethod"),
            parameters,
        })
    }

    fn dial(&mut self, node: Node) -> Option<Dial> {
        let attributes = "action method hangupOnStar timeLimit timeout";
        let conference = self.only_child(node, attributes, "Conference")?;
        Some(Dial {
            entry: self.conference(conference)?,
            action: self.webhook(node, "action", "method"),
            hangup_on_star: self.flag(node, "hangupOnStar", false),
            time_limit: Duration::from_secs(self.number(node, "timeLimit", FOUR_HOURS.as_secs())),
        })
    }

    fn conference(&mut self, node: Node) -> Option<Entry> {
        let name = self.leaf(
            node,
            "muted beep startConferenceOnEnter endConferenceOnExit participantLabel \
             jitterBufferSize waitUrl waitMethod maxParticipants region \
             statusCallback statusCallbackEvent statusCallbackMethod",
        );
        let label = node.attribute("participantLabel").map(str::to_owned);
        if name.is_empty() || label.as_ref().is_some_and(|label| label.chars().count() > 128) {
            return self.warn(node, "needs a name, and a label of 128 characters at most");
        }
        self.choice(node, "jitterBufferSize", &["off", "small", "medium", "large"]);
        self.choice(node, "region", REGIONS);
        let events = node.attribute("statusCallbackEvent").unwrap_or_default();
        for event in events.split_whitespace().filter(|event| !lists(CONFERENCE_EVENTS, event)) {
            self.warn::<()>(node, &format!("has the unknown event `{event}`"));
        }
        let beep = self.choice(node, "beep", &["true", "false", "onEnter", "onExit"]);
        let has_wait_url = node.attribute("waitUrl").is_some_and(|url| !url.is_empty());
        Some(Entry {
            name,
            label,
            muted: self.flag(node, "muted", false),
            beep_on_enter: matches!(beep, None | Some("true" | "onEnter")),
            beep_on_exit: matches!(beep, None | Some("true" | "onExit")),
            start_on_enter: self.flag(node, "startConferenceOnEnter", true),
            end_on_exit: self.flag(node, "endConferenceOnExit", false),
            default_music: !node.has_attribute("waitUrl"),
            wait: has_wait_url.then(|| self.webhook(node, "waitUrl", "waitMethod")).flatten(),
            most_participants: self.number(node, "maxParticipants", 250) as usize,
            status_callback: self.webhook(node, "statusCallback", "statusCallbackMethod"),
            events: events.split_whitespace().map(str::to_owned).collect(),
        })
    }

    fn warn<T>(&mut self, node: Node, problem: &str) -> Option<T> {
        self.warnings.push(format!("<{}> {problem}", name(node)));
        None
    }

    fn attributes(&mut self, node: Node, known: &str) {
        for attribute in node.attributes().filter(|attribute| !lists(known, attribute.name())) {
            let problem =
                format!("has the unknown or unsimulated attribute `{}`", attribute.name());
            self.warn::<()>(node, &problem);
        }
    }

    fn children<'a, 'x>(&mut self, node: Node<'a, 'x>, known: &str) -> Vec<Node<'a, 'x>> {
        if !known.is_empty() && !text(node).is_empty() {
            self.warn::<()>(node, "cannot hold text");
        }
        let (allowed, refused): (Vec<_>, Vec<_>) =
            node.children().filter(Node::is_element).partition(|child| lists(known, name(*child)));
        for child in refused {
            self.warn::<()>(child, &format!("is illegal or unsimulated inside <{}>", name(node)));
        }
        allowed
    }

    fn only_child<'a, 'x>(
        &mut self,
        node: Node<'a, 'x>,
        attributes: &str,
        child: &str,
    ) -> Option<Node<'a, 'x>> {
        self.attributes(node, attributes);
        match self.children(node, child)[..] {
            [only] => Some(only),
            _ => self.warn(node, &format!("needs exactly one <{child}>")),
        }
    }

    /// Checks an element that holds no others, and returns its text.
    fn leaf(&mut self, node: Node, attributes: &str) -> String {
        self.attributes(node, attributes);
        self.children(node, "");
        text(node)
    }

    fn required(&mut self, node: Node, attribute: &str) -> Option<String> {
        let value = node.attribute(attribute).map(str::to_owned);
        value.or_else(|| self.warn(node, &format!("needs `{attribute}`")))
    }

    fn choice(&mut self, node: Node, attribute: &str, of: &[&'static str]) -> Option<&'static str> {
        let value = node.attribute(attribute)?;
        let choice = of.iter().copied().find(|choice| *choice == value);
        choice
            .or_else(|| self.warn(node, &format!("{attribute}=\"{value}\" must be one of {of:?}")))
    }

    fn flag(&mut self, node: Node, attribute: &str, default: bool) -> bool {
        self.choice(node, attribute, &["true", "false"]).map_or(default, |value| value == "true")
    }

    fn number(&mut self, node: Node, attribute: &str, default: u64) -> u64 {
        let Some(value) = node.attribute(attribute) else { return default };
        let number = value.parse::<u32>().ok();
        (number
            .or_else(|| self.warn(node, &format!("{attribute}=\"{value}\" is not a whole number"))))
        .map_or(default, u64::from)
    }

    fn url(&mut self, node: Node, target: &str) -> Option<Url> {
        let url = Url::options().base_url(self.base).parse(target).ok();
        url.filter(|url| !target.is_empty() && matches!(url.scheme(), "http" | "https"))
            .or_else(|| self.warn(node, &format!("has the unusable URL `{target}`")))
    }

    fn webhook(&mut self, node: Node, url: &str, method: &str) -> Option<Webhook> {
        let url = self.url(node, node.attribute(url)?)?;
        Some(Webhook::new(url, self.choice(node, method, METHODS)))
    }
}

/// Whether a space-separated list has this word.
pub(crate) fn lists(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|entry| entry == word)
}

fn name<'x>(node: Node<'_, 'x>) -> &'x str {
    node.tag_name().name()
}

fn text(node: Node) -> String {
    let pieces = node.children().filter(Node::is_text).filter_map(|child| child.text());
    pieces.collect::<String>().trim().to_owned()
}
