import '@vscode/codicons/dist/codicon.css';
import './styles/index.css';
import { render } from 'preact';
import { App } from './app.js';
import { Page, PageContext } from './state/page.js';

declare function acquireVsCodeApi(): { postMessage(message: unknown): void };

const editor = acquireVsCodeApi();
const page = new Page((message) => editor.postMessage(message));
window.addEventListener('message', (event) => page.receive(event.data));
document.addEventListener('input', () => page.act('typing', {}));

render(
  <PageContext.Provider value={page}>
    <App />
  </PageContext.Provider>,
  document.body,
);
page.act('ready', {});
