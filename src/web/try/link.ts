/**
 * The link to a dev server, for the app on `appHost`. A browser sends the app's cookie to every port of that host, so the
 * link never names it. Names under `.localhost` are loopback too, and have cookies of their own.
 */
export function linkToDevServer(address: string, appHost: string): string {
  const url = new URL(address);
  if (url.hostname === appHost) url.hostname = `try.${appHost}`;
  return url.href;
}
