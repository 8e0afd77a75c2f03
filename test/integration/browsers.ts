// Debian's Chromium and Firefox, or those that CHROMIUM and FIREFOX name, kept off the network.
import puppeteer from "puppeteer-core";

const QUIET_FIREFOX = {
  "app.normandy.enabled": false,
  "app.update.enabled": false,
  "browser.region.update.enabled": false,
  "browser.safebrowsing.downloads.enabled": false,
  "browser.safebrowsing.malware.enabled": false,
  "browser.safebrowsing.phishing.enabled": false,
  "datareporting.healthreport.uploadEnabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "extensions.getAddons.cache.enabled": false,
  "extensions.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "network.dns.disabled": true,
  "toolkit.telemetry.enabled": false,
  "toolkit.telemetry.unified": false,
};

export const CHROMIUM = {
  executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
  args: [
    "--no-sandbox",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ],
};

const COMMON = { defaultViewport: { width: 1500, height: 950 }, timeout: 180_000 };

/** Through Puppeteer, as Playwright needs a build of Firefox of its own. */
export const BROWSERS = {
  Chromium: () => puppeteer.launch({ ...COMMON, ...CHROMIUM }),
  Firefox: () =>
    puppeteer.launch({
      ...COMMON,
      browser: "firefox",
      executablePath: process.env.FIREFOX ?? "/usr/bin/firefox-esr",
      extraPrefsFirefox: QUIET_FIREFOX,
      env: { ...process.env, MOZ_CRASHREPORTER_DISABLE: "1" },
    }),
};
