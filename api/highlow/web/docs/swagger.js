// Swagger keeps what a person would otherwise copy from one answer into the next request.

ui.getConfigs().responseInterceptor = (response) => {
  const { token, id, commitment } = response.ok && response.body ? response.body : {};
  if (token) {
    const schema = ui.specSelectors.securityDefinitions().get("token");
    ui.authActions.authorizeWithPersistOption({ token: { name: "token", schema, value: token } });
  }
  // Only removing oneself is answered with no content. The dead token would be refused everywhere.
  if (response.status === 204) ui.authActions.logoutWithPersistOption(["token"]);
  if (commitment) fillInGame(id);
  return response;
};

function fillInGame(id) {
  for (const { path, method } of ui.specSelectors.operations().toJS()) {
    if (!path.includes("{game_id}")) continue;
    // Swagger stores a value in one place until its route is opened, and in another from then on.
    ui.specActions.changeParam([path, method], "game_id", "path", id);
    const opened = ui.specSelectors.specResolvedSubtree(["paths", path, method]);
    if (opened)
      ui.specActions.changeParamByIdentity([path, method], opened.getIn(["parameters", 0]), id);
  }
}
