//! Tagwright's HTTP API and review page.
//!
//! A request passes the checks in `http`, and its route has a worker of a `queue` call the library or the site.
//! Nothing that blocks runs on the threads that serve connections.

mod background;
mod error;
mod handle;
mod http;
mod jobs;
mod limits;
mod queue;
mod routes;
mod service;

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use tagwright_library::Library;
use tagwright_tagger::Candidates;
use tagwright_vision::{Speed, Store};
use tokio::runtime::{self, Runtime};

pub use error::Error;
use http::access::{Tokens, new_token};
use http::guard::Hosts;
use service::Service;

/// What to serve, and to whom.
pub struct Settings {
    /// Port 0 takes any that is free.
    pub listen: SocketAddr,
    /// The names, besides `localhost`, by which it may be called.
    pub allowed_hosts: Vec<String>,
    /// The token that opens everything. By default a random one.
    pub owners_token: Option<String>,
    /// A token that cannot open the library.
    pub sites_token: Option<String>,
    /// The tags for uploads. By default the owner gets the library's, and a site the built-in ones.
    pub candidates: Candidates,
    /// Folders or photos to scan in the background.
    pub folders: Vec<PathBuf>,
    /// By default the library's.
    pub speed: Option<Speed>,
    /// How many photos are encoded at once.
    pub threads: NonZeroUsize,
}

/// A server that has its port and its weights.
pub struct Server {
    runtime: Runtime,
    listener: tokio::net::TcpListener,
    service: Arc<Service>,
    router: axum::Router,
    link: String,
    stop: background::Stop,
}

impl Server {
    /// Weights are downloaded on first use. From here on the signals that stop a process are the server's.
    pub fn start(settings: Settings, library: Library, store: &Store) -> Result<Self, Error> {
        let token = settings.owners_token.clone().map_or_else(new_token, Ok)?;
        let tokens = Tokens::new(&token, settings.sites_token.as_deref())?;
        let hosts = Hosts::new(&settings.allowed_hosts, settings.listen.ip())?;
        let bound = TcpListener::bind(settings.listen);
        let listener = bound.map_err(|cause| Error::Listen { address: settings.listen, cause })?;
        let link = link(listener.local_addr()?, &token);
        let service = Arc::new(Service::new(settings, library, store)?);

        // These threads only move bytes.
        let runtime = runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
        let _context = runtime.enter();
        listener.set_nonblocking(true)?;
        let (listener, stop) = (tokio::net::TcpListener::from_std(listener)?, background::stop_signal()?);
        Ok(Self { router: routes::router(service.clone(), tokens, hosts), runtime, listener, service, link, stop })
    }

    /// The page's address, which signs a browser in as the owner.
    pub fn link(&self) -> &str {
        &self.link
    }

    /// Answers requests until the process is told to stop. Work in the background ends with the process.
    pub fn run(self) -> Result<(), Error> {
        tracing::info!(address = %self.listener.local_addr()?, "listening");
        if let Some(advice) = &self.service.advice {
            tracing::warn!("{advice}");
        }
        let _context = self.runtime.enter();
        background::start(&self.service)?;
        self.runtime.block_on(http::connections::serve(self.listener, self.router, self.stop));
        Ok(self.service.site.save_stream()?)
    }
}

fn link(mut address: SocketAddr, token: &str) -> String {
    match address.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => address.set_ip(Ipv4Addr::LOCALHOST.into()),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => address.set_ip(Ipv6Addr::LOCALHOST.into()),
        _ => {}
    }
    format!("http://{address}/#token={}", String::from_iter(form_urlencoded::byte_serialize(token.as_bytes())))
}
