export interface PageOptions {
  /** The address of `dist/webview`, as the page reaches it. */
  assets: string;
  cspSource: string;
  language: string;
  translations: Record<string, string>;
}

/** The sidebar's HTML. It may load only the extension's own files, and can make no request. */
export function sidebarPage({ assets, cspSource, language, translations }: PageOptions): string {
  const policy = [
    "default-src 'none'",
    `script-src ${cspSource}`,
    // The toolkit's controls and Vega set styles inline.
    `style-src ${cspSource} 'unsafe-inline'`,
    `font-src ${cspSource}`,
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
  ].join('; ');
  return `<!doctype html>
<html lang="${language}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Tiller</title>
<link rel="stylesheet" href="${assets}/main.css">
<script type="application/json" id="translations">${JSON.stringify(translations).replaceAll('<', '\\u003c')}</script>
<script type="module" src="${assets}/main.js"></script>
</head>
<body></body>
</html>`;
}
