import { Git, userEnv } from '../git/git.ts';
import { parseAddress } from './address.ts';

/** Whether a checkout has a remote that names a host, and so may be on a forge. No host is asked. */
export async function hasHostedRemote(dir: string): Promise<boolean> {
  const git = new Git(dir, userEnv());
  // `url.*.insteadOf` may change whether an address names a host, so it is read both with and without that.
  const listings = [git.run(['remote', '-v']), git.run(['config', '--get-regexp', String.raw`^remote\..*\.url$`])];
  // The second fails if there is no remote, and both do if the checkout is gone.
  const lines = (await Promise.all(listings.map((listing) => listing.catch(() => '')))).join('\n').split('\n');
  return lines.some((line) => parseAddress(line.split(/\s+/)[1] ?? '') !== undefined);
}
