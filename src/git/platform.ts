/**
 * The settings that git needs on a platform. Git for Windows refuses paths of more than 260 characters unless it is
 * told otherwise, and a worktree's path is longer than that of most checkouts.
 */
export const platformSettings = (platform: NodeJS.Platform): Record<string, string> =>
  platform === 'win32' ? { 'core.longpaths': 'true' } : {};
