// The page's scripts share one scope, so undefined names are left to tsc, which sees them together.
const { configs } = require("@eslint/js");

module.exports = [
  configs.recommended,
  {
    languageOptions: { sourceType: "script" },
    rules: {
      eqeqeq: "error",
      "max-len": [
        "error",
        {
          code: 100,
          ignoreStrings: true,
          ignoreTemplateLiterals: true,
          ignoreRegExpLiterals: true,
        },
      ],
      "no-shadow": "error",
      "no-undef": "off",
      "no-unused-vars": ["error", { vars: "local" }],
    },
  },
];
