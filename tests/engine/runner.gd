@tool
extends Node
## Runs each `test_` method of the suite named after `--`, and ends with a count.


func _ready():
	_run.call_deferred()


func _run():
	var script = load(OS.get_cmdline_user_args()[0])
	if script == null or not script.can_instantiate():
		get_tree().quit(1)
		return
	var passed = 0
	var failed = 0
	for method in script.get_script_method_list():
		if not method.name.begins_with("test_"):
			continue
		var suite = script.new()
		add_child(suite)
		await suite.call(method.name)
		if suite.checks > 0 and suite.failures == 0:
			print("ok ", method.name)
			passed += 1
		else:
			print("FAILED %s, after %d checks" % [method.name, suite.checks])
			failed += 1
		if not suite.keep:
			suite.free()
	print("%d passed, %d failed" % [passed, failed])
	get_tree().quit(1 if failed else 0)
