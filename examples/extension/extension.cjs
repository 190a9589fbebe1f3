/** @import { Middleware, TillerExtension, ToolDefinition } from '../../tiller' */
const vscode = require('vscode');

/** @type {ToolDefinition<{ text: string }>} */
const copyToClipboard = {
  name: 'copy_to_clipboard',
  description: "Put text on the user's clipboard.",
  parameters: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
  // Tiller asks the user first, and shows them the detail.
  permissions: ['sensitive'],
  touches: ({ text }) => ({ detail: text }),
  async execute({ text }) {
    await vscode.env.clipboard.writeText(text);
    return `Copied ${text.length} characters.`;
  },
};

/**
 * @param {vscode.StatusBarItem} item
 * @returns {Middleware}
 */
function tokenMeter(item) {
  let tokens = 0;
  return {
    name: 'token-meter',
    async wrapModel(request, next) {
      const reply = await next(request);
      if (reply.usage) tokens += reply.usage.inputTokens + reply.usage.outputTokens;
      item.text = `${tokens} tokens`;
      item.show();
      return reply;
    },
  };
}

/** @param {vscode.ExtensionContext} context */
exports.activate = async function activate(context) {
  /** @type {TillerExtension} */
  const extension = await vscode.extensions.getExtension('tiller.tiller')?.activate();
  const tiller = extension.getApi(1);
  const item = vscode.window.createStatusBarItem();
  context.subscriptions.push(
    item,
    await tiller.registerTool(copyToClipboard),
    await tiller.registerMiddleware(tokenMeter(item)),
  );
};
