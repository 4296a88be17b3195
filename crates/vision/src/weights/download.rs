//! Fetching a range of bytes, resumably.

use std::fs::File;
use std::io::{self, Read, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use ureq::Agent;
use ureq::http::StatusCode;
use ureq::tls::{RootCerts, TlsConfig};

use crate::Error;

const PATIENCE: Option<Duration> = Some(Duration::from_secs(60));

/// Completes the file at `path`, which may hold the start of `range` already.
pub fn download(url: &str, range: &Range<u64>, path: &Path, progress: impl Fn(u64)) -> Result<(), Error> {
    let mut file = File::options().create(true).append(true).open(path).map_err(Error::writing(path))?;
    let mut done = file.metadata().map_err(Error::reading(path))?.len();
    let (agent, mut buffer) = (agent(), vec![0; 1 << 18]);
    // A connection that breaks is made again, for as long as each one brings something.
    while range.start + done < range.end {
        let failed = |cause: String| Error::Download { url: url.into(), cause };
        let mut body = request(&agent, url, range.start + done..range.end).map_err(failed)?;
        let before = done;
        let cause = loop {
            progress(done);
            match body.read(&mut buffer) {
                Ok(0) => break "the server's answer was too short".into(),
                Ok(count) => {
                    file.write_all(&buffer[..count]).map_err(Error::writing(path))?;
                    done += count as u64;
                }
                Err(error) => break error.to_string(),
            }
        };
        if done == before {
            return Err(failed(cause));
        }
    }
    file.sync_all().map_err(Error::writing(path))
}

#[allow(deprecated, reason = "ring builds in seconds, and public weights need no post-quantum secrecy")]
fn agent() -> Agent {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .build();
    Agent::config_builder()
        .tls_config(tls)
        .user_agent(concat!("tagwright/", env!("CARGO_PKG_VERSION")))
        .timeout_connect(PATIENCE)
        .timeout_per_read(PATIENCE)
        .build()
        .into()
}

fn request(agent: &Agent, url: &str, range: Range<u64>) -> Result<impl Read + use<>, String> {
    let wanted = format!("bytes={}-{}", range.start, range.end - 1);
    let response = agent.get(url).header("Range", wanted).call().map_err(|error| error.to_string())?;
    // A server may ignore the range and send the whole file.
    let unwanted = if response.status() == StatusCode::PARTIAL_CONTENT { 0 } else { range.start };
    let mut body = response.into_body().into_reader();
    io::copy(&mut body.by_ref().take(unwanted), &mut io::sink()).map_err(|error| error.to_string())?;
    Ok(body.take(range.end - range.start))
}
