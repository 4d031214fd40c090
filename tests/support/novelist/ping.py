def reply(request):
    return "好"
