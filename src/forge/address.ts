/** Where a repository is, as a remote's URL or a link says. It holds no password. */
export interface Address {
  /** In lower case. It has a port only if the URL is a web address with one. */
  host: string;
  /** Set for a web address. */
  origin?: string;
  /** With no slash around it, and no `.git`. */
  path: string;
}

const SCP_FORM = /^(?:[^@/]+@)?(\[[^\]]+\]|[^:/\\]{2,}):(?!\/\/)(.+)$/;

const tidy = (path: string) => path.replace(/^\/+|(?:\.git)?\/*$/g, '');

/** Undefined for a folder, and for whatever else names no host. */
export function parseAddress(url: string): Address | undefined {
  const [, host, path] = SCP_FORM.exec(url) ?? [];
  if (host && path) return { host: host.toLowerCase(), path: tidy(path) };
  if (!URL.canParse(url)) return undefined;
  const parsed = new URL(url);
  if (!parsed.hostname) return undefined;
  const isWeb = /^https?:$/.test(parsed.protocol);
  const where = isWeb ? { host: parsed.host, origin: parsed.origin } : { host: parsed.hostname.toLowerCase() };
  return { ...where, path: tidy(parsed.pathname) };
}

/** A remote's URL without what may be a token. The user name of an SSH URL stays, since it is needed. */
export const withoutCredentials = (url: string): string => url.replace(/^(https?:\/\/)[^/]*@/i, '$1');

/** Reads `12`, `#12` or an issue's link. Undefined if the text is none of them. */
export function parseIssueName(name: string): { number: number; address?: Address } | undefined {
  const [, bare] = /^#?([1-9]\d{0,9})$/.exec(name) ?? [];
  if (bare) return { number: Number(bare) };
  const address = parseAddress(name);
  const [, path, number] =
    /^(.+?\/.+?)(?:\/-)?\/(?:issues|work_items)\/([1-9]\d{0,9})$/.exec(address?.path ?? '') ?? [];
  return address?.origin && path ? { number: Number(number), address: { ...address, path } } : undefined;
}
