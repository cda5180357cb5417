// Commands whose effects no sandbox confines. Only those that are not on the allow list are looked up here.
import { programName } from './allow-list.ts';
import { parseArgs, wordSet } from './args.ts';
import { gitArgs } from './git.ts';
import { isRemotePath, isRemoteUrl, staysOnLoopback } from './network.ts';
import { isDeployment } from './packages.ts';
import { isKnown } from './paths.ts';

/** Each completes a sentence that starts with the command. */
const REMOTE = 'may reach beyond this machine';
const MACHINE = "may change this machine's programs or settings";
const SERVICE = 'acts through a service outside the sandbox';
export const ENDS_OTHERS = "may end processes that are not the agent's own. End a process by its id";

const PROGRAMS: [reach: string, names: ReadonlySet<string>][] = [
  [
    REMOTE,
    wordSet(`ssh scp sftp ssh-copy-id sshpass mosh ftp lftp telnet socat http https xh aria2c rclone s3cmd mail sendmail
      ngrok cloudflared aws sam cdk eb gcloud gsutil bq az azd doctl hcloud oci heroku fly flyctl vercel netlify wrangler
      firebase supabase railway serverless sls sst eas fastlane stripe vault op kubectl oc helm argocd skaffold terraform
      tofu terragrunt pulumi ansible ansible-playbook gh hub glab tea svn hg p4 git-lfs gh-pages twine np vsce
      huggingface-cli hf sentry-cli claude codex gemini copilot opencode cursor-agent amp`),
  ],
  [
    MACHINE,
    wordSet(`sudo doas su pkexec apt apt-get aptitude dpkg dnf yum rpm zypper pacman apk snap flatpak brew port nix-env
      pipx rustup update-alternatives ldconfig mount umount mkfs fdisk diskutil sysctl modprobe iptables nft ufw useradd
      userdel usermod groupadd passwd chsh defaults security ssh-add shutdown reboot halt poweroff`),
  ],
  [
    SERVICE,
    wordSet(`docker docker-compose podman podman-compose nerdctl kind minikube vagrant systemctl systemd-run service
      launchctl crontab at tmux screen pm2 open xdg-open osascript psql createdb dropdb pg_restore mysql mariadb
      mysqladmin mongo mongosh redis-cli flightdeck`),
  ],
  [ENDS_OTHERS, wordSet('pkill killall killall5 fuser kill-port fkill')],
];

const NODE_MANAGER = 'link unlink global config set env setup store cache self-update';
/** For each tool, the subcommands that write in the home folder or the system's. `install` counts for every program. */
const MACHINE_SUBCOMMANDS = new Map(
  Object.entries({
    npm: NODE_MANAGER,
    pnpm: NODE_MANAGER,
    yarn: NODE_MANAGER,
    bun: `${NODE_MANAGER} pm`,
    pip: 'config cache',
    uv: 'tool self python cache',
    poetry: 'self config cache',
    conda: 'create remove update config env init',
    go: 'env',
    gem: 'update cleanup',
    composer: 'global self-update',
    deno: 'upgrade',
    dotnet: 'workload',
    cmake: '',
  }),
);
const GLOBAL_OPTION = /^(?:-g|--global|--location(?:=global)?|--install|--user|--system|--break-system-packages)$/;

const REMOTE_VERBS = wordSet('push upload login logout adduser unpublish deprecate yank owner access dist-tag token');
const REMOTE_GIT = wordSet('push fetch pull ls-remote send-email send-pack svn p4 credential daemon');
/** The git subcommands that reach another repository with some of their own subcommands. */
const PARTLY_REMOTE_GIT = wordSet('remote submodule subtree lfs');
const REMOTE_GIT_OPERANDS = wordSet('push pull fetch update prune show lock unlock');

function reachOfGit(args: string[]): string | undefined {
  const [subcommand = '', ...rest] = gitArgs(args).operands;
  const { operands, has } = parseArgs(rest);
  if (!isKnown(subcommand) || REMOTE_GIT.has(subcommand) || has('--remote')) return REMOTE;
  if (PARTLY_REMOTE_GIT.has(subcommand) && REMOTE_GIT_OPERANDS.has(operands[0] ?? '')) return REMOTE;
  const copiesRepository = /^(?:clone|submodule|subtree)$/.test(subcommand);
  if (copiesRepository && operands.some(isRemotePath)) return REMOTE;
  return subcommand === 'config' && has('--global --system') ? MACHINE : undefined;
}

/** `ownsPython` says that pip would install into an environment of the agent's own. */
function changesMachine(name: string, args: string[], operands: string[], ownsPython: boolean): boolean {
  const subcommands = MACHINE_SUBCOMMANDS.get(name);
  if (subcommands !== undefined) {
    if (args.some((word) => GLOBAL_OPTION.test(word))) return true;
    if (operands.slice(0, 2).some((word) => wordSet(subcommands).has(word))) return true;
  }
  return operands.some((word) => /^(?:un)?install$/.test(word)) && !(name === 'pip' && ownsPython);
}

/** Says how a command plainly reaches past the sandbox, or returns undefined if its words show no such thing. */
export function reachOf([program = '', ...args]: string[], ownsPython: boolean): string | undefined {
  const name = programName(program);
  if (name === 'git') return reachOfGit(args);
  const listed = PROGRAMS.find(([, names]) => names.has(name));
  if (listed) return listed[0];
  const isLocal = staysOnLoopback(name, args);
  if (isLocal !== undefined) return isLocal ? undefined : REMOTE;
  // The ids 0 and -1 stand for many processes, and 1 is the system's first.
  if (name === 'kill') return /^-?[01]$/.test(args.at(-1) ?? '') ? ENDS_OTHERS : undefined;

  const operands = args.filter((word) => /^[^-\s]\S*$/.test(word));
  if (name === 'rsync') return operands.some(isRemotePath) ? REMOTE : undefined;
  if (changesMachine(name, args, operands, ownsPython)) return MACHINE;
  const saysRemote = (word: string) => isDeployment(word) || REMOTE_VERBS.has(word) || isRemoteUrl(word);
  return [name, ...operands].some(saysRemote) ? REMOTE : undefined;
}
