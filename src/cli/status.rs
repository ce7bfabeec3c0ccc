//! Asks a running topology, through the link that it prints.

use std::time::Duration;

use ureq::Agent;

use super::{Failure, Named, Outcome};
use crate::project::limits::LARGEST_TEXT;

const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct Link {
    /// Up to the port. Messages show this, and never the token.
    address: String,
    token: String,
}

impl Link {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let parts = text.trim().split_once("#token=").filter(|(address, _)| address.starts_with("http://"));
        let (address, token) =
            parts.ok_or("expected the link that a run prints, such as http://127.0.0.1:7780/#token=5f0c")?;
        Ok(Self { address: address.trim_end_matches('/').to_owned(), token: token.to_owned() })
    }

    /// For `stats` or `plan`.
    pub fn get(&self, what: &str) -> Outcome<Named> {
        let url = format!("{}/v1/{what}", self.address);
        // The token goes to this address alone.
        let config = Agent::config_builder().timeout_global(Some(PATIENCE)).proxy(None).max_redirects(0).build();
        let request = Agent::from(config).get(&url).header("Authorization", format!("Bearer {}", self.token));
        let answer =
            request.call().and_then(|mut answer| answer.body_mut().with_config().limit(LARGEST_TEXT).read_to_vec());
        answer.map(|bytes| (url.clone(), bytes)).map_err(|error| {
            let reason = match error {
                ureq::Error::StatusCode(401) => "the token is not this run's".to_owned(),
                other => other.to_string(),
            };
            Failure::Message(format!("cannot read {url}: {reason}"))
        })
    }
}
