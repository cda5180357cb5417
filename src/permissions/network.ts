import { parseArgs } from './args.ts';

/** The port may be known only once the command runs, but nothing may follow it that would make the host a user name. */
const LOOPBACK = /^(?:\w+:\/\/)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])(?::[^/?#@.]*)?(?:[/?#]|$)/i;

export const isLoopback = (address: string): boolean => LOOPBACK.test(address);

interface Client {
  /** The options that take a value. The value of any other is taken for an address, so a person is asked. */
  valueOptions: string;
  /** The options by which a request goes elsewhere than to the address on the command line. */
  redirecting: string;
  /** How many of the operands are addresses, if not all. */
  addresses?: number;
}

const NETCAT: Client = { valueOptions: '-w -q -i', redirecting: '-x -U --proxy', addresses: 1 };

const CLIENTS = new Map<string, Client>(
  Object.entries({
    curl: {
      valueOptions: `-X --request -H --header -d --data --data-raw --data-binary --data-urlencode --json -F --form -o --output
        -w --write-out -m --max-time --connect-timeout --retry --retry-delay --retry-max-time -u --user -b --cookie -c
        --cookie-jar -A --user-agent -e --referer -D --dump-header -T --upload-file -r --range --noproxy --cacert`,
      redirecting: '-x --proxy -K --config --unix-socket --abstract-unix-socket --resolve --connect-to',
    },
    wget: { valueOptions: '-O -o -P -T -t --header --post-data', redirecting: '-i --input-file -e --execute' },
    nc: NETCAT,
    ncat: NETCAT,
    netcat: NETCAT,
  }),
);

/** Whether a client such as `curl` talks only to this machine. Returns undefined for any other program. */
export function staysOnLoopback(name: string, args: string[]): boolean | undefined {
  const client = CLIENTS.get(name);
  if (!client) return undefined;
  const { operands, has, values } = parseArgs(args, client.valueOptions);
  const addresses = [...operands.slice(0, client.addresses), ...values('--url')];
  return !has(client.redirecting) && addresses.length > 0 && addresses.every(isLoopback);
}

/** Whether a word is a web address of another machine. */
export const isRemoteUrl = (word: string): boolean =>
  /^(?:https?|wss?|ftp|ssh|s3|gs):\/\//i.test(word) && !isLoopback(word);

/** Whether a word names a path on another machine, as `rsync` and `git` write it. */
export const isRemotePath = (word: string): boolean => /^[^/]*:/.test(word) && !word.startsWith('file:');
