/** The link that opens a folder in the user's editor. `start` is all of it that comes before the path. */
export function editorLink(folder: string, start = 'vscode://file'): string {
  const isWindowsPath = /^[a-z]:\\/i.test(folder);
  const path = isWindowsPath ? `/${folder.replaceAll('\\', '/')}` : folder;
  return (
    start.replace(/(?<!\/)\/$/, '') +
    path
      .split('/')
      .map(encodeURIComponent)
      .join('/')
      .replace(/^(\/\w)%3A/, '$1:')
  );
}
