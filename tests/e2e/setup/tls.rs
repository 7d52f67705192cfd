//! HTTPS and WSS both ways, through nginx. `.ci/checks/tls` runs it.

use std::net::TcpStream;
use std::process::Stdio;

use ghost_simulator::Via;
use tokio::process::Command;

use super::Report;
use crate::support::{Rig, eventually, unused_address};

#[tokio::test]
#[ignore = "needs nginx and openssl"]
async fn a_call_works_over_tls_behind_a_real_proxy() {
    let mut rig = Rig::configured().await;
    rig.ghost.real().await;
    let [gateway, public, api, outbound] = [(); 4].map(|()| unused_address());
    let (simulator, public_url) = (rig.twilio.base_url(), format!("https://{public}"));
    // The simulator speaks no TLS, so its requests leave by a third server that does.
    let settings = format!(
        "daemon off; user root; master_process off; pid nginx.pid; error_log stderr; events {{}}
         http {{
             access_log off; client_body_temp_path t; proxy_temp_path t;
             fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
             ssl_certificate cert.pem; ssl_certificate_key key.pem;
             proxy_http_version 1.1;
             proxy_set_header Upgrade $http_upgrade;
             proxy_set_header Connection $http_connection;
             server {{ listen {public} ssl; location / {{ proxy_pass http://{gateway}; }} }}
             server {{ listen {api} ssl; location / {{ proxy_pass {simulator}; }} }}
             server {{ listen {outbound}; location / {{ proxy_pass {public_url}; }} }}
         }}"
    );
    let settings = rig.ghost.file("proxy/nginx.conf", settings);
    let folder = settings.trim_end_matches("nginx.conf");
    let certify = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test \
                   -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    let made = Command::new("openssl").args(certify.split(' ')).current_dir(folder).output();
    assert!(made.await.unwrap().status.success());
    let mut nginx = Command::new("nginx");
    nginx.args(["-e", "stderr", "-p", folder, "-c", &settings]).stdin(Stdio::null());
    let _nginx = nginx.kill_on_drop(true).spawn().unwrap();
    eventually("nginx to listen", async || TcpStream::connect(outbound).ok()).await;

    rig.ghost.set("GHOST_PORT", &gateway.port().to_string()).set("PUBLIC_BASE_URL", &public_url);
    rig.ghost.set("TWILIO_API_BASE_URL", &format!("https://{api}"));
    rig.twilio.tunnel(&public_url, outbound).unwrap();
    let untrusted = Report::of(&rig.ghost, &[]).await;
    assert_eq!(untrusted.failed(), ["twilio_account", "public_http", "public_websocket"]);

    rig.ghost.set("SSL_CERT_FILE", &format!("{folder}cert.pem")).serve().await;
    let report = Report::of(&rig.ghost, &[]).await;
    assert_eq!(report.code, 0, "{report:#?}");
    let line = rig.connect("book a table Friday 8pm").await;
    rig.say(&line.them, "We only have Saturday.").await;
    line.you.hears_via(Via::ParticipantAnnouncement).await.unwrap();
    line.them.hang_up();
    assert_eq!(rig.finish().await["gaps"], serde_json::json!([]));
}
